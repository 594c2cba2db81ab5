from rackweave.api import routing
from rackweave.api.call import Caller, Paging
from rackweave.control.operations import backup_attempts
from rackweave.domain.operations.backups import BackupAttemptPage

router = routing.router("backups")


@router.get("/backup-attempts")
async def list_backup_attempts(call: Caller, paging: Paging) -> BackupAttemptPage:
    """List how the latest runs of `rackweave backup` ended. For admins.

    No route makes a backup or gives one out.
    """
    return await call.read(backup_attempts.page, paging)
