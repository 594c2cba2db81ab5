"""SSH keys, and a stand-in for the part of an agent that admits people."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat


def new_key(private=None):
    public = (private or Ed25519PrivateKey.generate()).public_key()
    return public.public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()


class PlayedLogins:
    """Speaks for a host that has logins on. It does nothing until the test says so."""

    def __init__(self, admin, host="host-1", mode="keys", address="192.0.2.11"):
        self.api = admin.as_agent(host)
        ssh = {"address": address, "port": 22, "host_keys": [new_key()]}
        self.report = {"mode": mode, "ssh": ssh, "is_clean": True}
        self.api.post("agent/host", {"instance": "first", "version": "1", "devices": []})
        self.orders()

    def orders(self, wait=0):
        return self.api.post("agent/logins", self.report, wait=wait)

    def people(self):
        """Those whom it is told to admit, with their keys."""
        grant = self.orders()["grant"] or {"people": []}
        return {person["name"]: person["keys"] for person in grant["people"]}

    def obey(self, **outcome):
        orders = self.orders()
        self.report |= {
            "orders_id": orders["id"],
            "composition_id": orders["composition_id"],
            "generation": orders["generation"],
            "is_clean": orders["grant"] is None,
            "accounts": [{"user": name, "account": f"rw-{name}"} for name in self.people()],
            **outcome,
        }
        self.orders()
