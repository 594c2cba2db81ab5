"""Contains all the data models used in inputs/outputs"""

from .access import Access
from .adoption_spec import AdoptionSpec
from .advice import Advice
from .advice_option import AdviceOption
from .advice_spec import AdviceSpec
from .affected_composition import AffectedComposition
from .affinity import Affinity
from .agent import Agent
from .agent_project_data_roots import AgentProjectDataRoots
from .array import Array
from .array_drive import ArrayDrive
from .array_largest_gib import ArrayLargestGib
from .array_order import ArrayOrder
from .array_page import ArrayPage
from .assigned_user_job import AssignedUserJob
from .assignment import Assignment
from .assignment_job import AssignmentJob
from .attachment import Attachment
from .attachment_page import AttachmentPage
from .attachment_spec import AttachmentSpec
from .attachment_state import AttachmentState
from .attention import Attention
from .backend import Backend
from .backup_attempt import BackupAttempt
from .backup_attempt_page import BackupAttemptPage
from .baseline import Baseline
from .baseline_page import BaselinePage
from .baseline_shape import BaselineShape
from .baseline_spec import BaselineSpec
from .basis import Basis
from .benchmark import Benchmark
from .benchmark_page import BenchmarkPage
from .benchmark_parameters import BenchmarkParameters
from .benchmark_result import BenchmarkResult
from .benchmark_result_dataset import BenchmarkResultDataset
from .benchmark_result_settings import BenchmarkResultSettings
from .benchmark_spec import BenchmarkSpec
from .benchmark_state import BenchmarkState
from .benchmark_summary import BenchmarkSummary
from .benchmark_summary_page import BenchmarkSummaryPage
from .bottleneck import Bottleneck
from .capabilities import Capabilities
from .capacity import Capacity
from .capacity_page import CapacityPage
from .cause import Cause
from .check_report import CheckReport
from .check_spec import CheckSpec
from .checked_gpu import CheckedGpu
from .compared_run import ComparedRun
from .comparison import Comparison
from .comparison_spec import ComparisonSpec
from .composition import Composition
from .composition_logins import CompositionLogins
from .composition_page import CompositionPage
from .composition_spec import CompositionSpec
from .composition_state import CompositionState
from .composition_update import CompositionUpdate
from .concern import Concern
from .concern_kind import ConcernKind
from .conditions import Conditions
from .conditions_settings import ConditionsSettings
from .conditions_software import ConditionsSoftware
from .confirmed_tokens import ConfirmedTokens
from .constraint import Constraint
from .contents import Contents
from .cost_line import CostLine
from .cost_report import CostReport
from .cost_total import CostTotal
from .curve_point import CurvePoint
from .data_source import DataSource
from .decoder import Decoder
from .delivery import Delivery
from .delivery_page import DeliveryPage
from .delivery_state import DeliveryState
from .device import Device
from .device_kind import DeviceKind
from .device_labels import DeviceLabels
from .device_move import DeviceMove
from .device_page import DevicePage
from .device_request import DeviceRequest
from .device_request_labels_type_0 import DeviceRequestLabelsType0
from .device_state import DeviceState
from .device_update import DeviceUpdate
from .device_update_labels import DeviceUpdateLabels
from .difference import Difference
from .difference_kind import DifferenceKind
from .doctor_finding import DoctorFinding
from .drive_order import DriveOrder
from .drive_status import DriveStatus
from .endpoint import Endpoint
from .enrolment import Enrolment
from .enrolment_page import EnrolmentPage
from .enrolment_spec import EnrolmentSpec
from .estimate import Estimate
from .estimate_spec import EstimateSpec
from .estimated_figure import EstimatedFigure
from .event import Event
from .event_data import EventData
from .event_device import EventDevice
from .event_page import EventPage
from .expected_device import ExpectedDevice
from .experiment import Experiment
from .experiment_heading import ExperimentHeading
from .fabric import Fabric
from .fabric_config import FabricConfig
from .fabric_difference import FabricDifference
from .fabric_difference_page import FabricDifferencePage
from .fabric_page import FabricPage
from .fabric_spec import FabricSpec
from .fabric_spec_config import FabricSpecConfig
from .fabric_trial_results import FabricTrialResults
from .fabric_update import FabricUpdate
from .fabric_update_config import FabricUpdateConfig
from .field_change import FieldChange
from .field_error import FieldError
from .figures import Figures
from .fill import Fill
from .filling import Filling
from .finding import Finding
from .former_drive import FormerDrive
from .former_drives import FormerDrives
from .gpu import Gpu
from .gpu_reading import GpuReading
from .gpu_reading_throttled_by_type_0_item import GpuReadingThrottledByType0Item
from .gpu_utilization import GpuUtilization
from .grid import Grid
from .group_mapping import GroupMapping
from .group_mapping_page import GroupMappingPage
from .group_mapping_spec import GroupMappingSpec
from .handover import Handover
from .handover_spec import HandoverSpec
from .hardware import Hardware
from .hardware_software import HardwareSoftware
from .health import Health
from .host import Host
from .host_action import HostAction
from .host_answer import HostAnswer
from .host_device import HostDevice
from .host_links import HostLinks
from .host_load import HostLoad
from .host_orders import HostOrders
from .host_page import HostPage
from .host_report import HostReport
from .host_role import HostRole
from .host_state import HostState
from .host_task import HostTask
from .host_timeline import HostTimeline
from .host_update import HostUpdate
from .idle_holder import IdleHolder
from .idle_holder_page import IdleHolderPage
from .import_report import ImportReport
from .imported_column import ImportedColumn
from .invitation import Invitation
from .issued_enrolment import IssuedEnrolment
from .issued_token import IssuedToken
from .job import Job
from .job_attempt import JobAttempt
from .job_measurement import JobMeasurement
from .job_measurement_metrics import JobMeasurementMetrics
from .job_page import JobPage
from .job_spec import JobSpec
from .job_spec_env import JobSpecEnv
from .job_spec_secrets import JobSpecSecrets
from .job_template import JobTemplate
from .join_request import JoinRequest
from .label_change import LabelChange
from .label_change_after import LabelChangeAfter
from .label_change_before import LabelChangeBefore
from .last_check import LastCheck
from .latency_source import LatencySource
from .layout import Layout
from .link import Link
from .log_line import LogLine
from .log_page import LogPage
from .login_account import LoginAccount
from .login_claim import LoginClaim
from .login_grant import LoginGrant
from .login_mode import LoginMode
from .login_obstacle import LoginObstacle
from .login_orders import LoginOrders
from .login_person import LoginPerson
from .login_report import LoginReport
from .login_request import LoginRequest
from .login_request_spec import LoginRequestSpec
from .login_result import LoginResult
from .login_secret import LoginSecret
from .mail_settings import MailSettings
from .mail_settings_update import MailSettingsUpdate
from .maintenance_window import MaintenanceWindow
from .maintenance_window_page import MaintenanceWindowPage
from .maintenance_window_spec import MaintenanceWindowSpec
from .mapped_role import MappedRole
from .matrix import Matrix
from .measured import Measured
from .measurement import Measurement
from .measurement_dataset import MeasurementDataset
from .measurement_settings import MeasurementSettings
from .member_spec import MemberSpec
from .message_rate import MessageRate
from .metric import Metric
from .mode import Mode
from .model_size import ModelSize
from .mount import Mount
from .mount_order import MountOrder
from .mount_status import MountStatus
from .nearest import Nearest
from .nearest_request import NearestRequest
from .network_interface import NetworkInterface
from .network_kind import NetworkKind
from .network_span import NetworkSpan
from .new_notification_route import NewNotificationRoute
from .node import Node
from .node_login import NodeLogin
from .node_memory import NodeMemory
from .node_paths import NodePaths
from .notification_kind import NotificationKind
from .notification_route import NotificationRoute
from .notification_route_page import NotificationRoutePage
from .notification_route_spec import NotificationRouteSpec
from .notification_route_update import NotificationRouteUpdate
from .order import Order
from .output_changes import OutputChanges
from .output_file import OutputFile
from .output_file_page import OutputFilePage
from .outputs import Outputs
from .owner_cost import OwnerCost
from .peer_rate import PeerRate
from .peer_reading import PeerReading
from .pending_check import PendingCheck
from .percentiles import Percentiles
from .plan import Plan
from .plan_spec import PlanSpec
from .planned_node import PlannedNode
from .point import Point
from .point_parameters import PointParameters
from .point_state import PointState
from .portal import Portal
from .precision import Precision
from .predicted_rate import PredictedRate
from .prediction import Prediction
from .preset import Preset
from .preview import Preview
from .price import Price
from .price_page import PricePage
from .price_spec import PriceSpec
from .problem import Problem
from .profile import Profile
from .profile_page import ProfilePage
from .profile_spec import ProfileSpec
from .profile_update import ProfileUpdate
from .progress import Progress
from .project import Project
from .project_cost import ProjectCost
from .project_page import ProjectPage
from .project_role import ProjectRole
from .project_spec import ProjectSpec
from .project_update import ProjectUpdate
from .protection import Protection
from .published import Published
from .published_figure import PublishedFigure
from .quota import Quota
from .quota_use import QuotaUse
from .rack_composition import RackComposition
from .rack_difference import RackDifference
from .rack_spec import RackSpec
from .rack_step import RackStep
from .rate_origin import RateOrigin
from .rate_source import RateSource
from .read_rate import ReadRate
from .receipt import Receipt
from .release_warning import ReleaseWarning
from .renewal import Renewal
from .report import Report
from .reported_point import ReportedPoint
from .reported_point_parameters import ReportedPointParameters
from .revoked_token import RevokedToken
from .role import Role
from .route_state import RouteState
from .route_test import RouteTest
from .route_test_spec import RouteTestSpec
from .route_type import RouteType
from .sample import Sample
from .sample_page import SamplePage
from .scratch_drive import ScratchDrive
from .search_hit import SearchHit
from .search_kind import SearchKind
from .search_results import SearchResults
from .severity import Severity
from .shape import Shape
from .share_spec import ShareSpec
from .shortage import Shortage
from .side_by_side import SideBySide
from .single_gpu import SingleGpu
from .site_fabric import SiteFabric
from .site_fabric_config_type_0 import SiteFabricConfigType0
from .site_host import SiteHost
from .site_project import SiteProject
from .site_route import SiteRoute
from .site_spec import SiteSpec
from .skipped_resource import SkippedResource
from .ssh_key import SshKey
from .ssh_key_page import SshKeyPage
from .ssh_key_spec import SshKeySpec
from .ssh_server import SshServer
from .staging import Staging
from .standing import Standing
from .starting_rate import StartingRate
from .status import Status
from .step_action import StepAction
from .step_call import StepCall
from .step_call_body_type_0 import StepCallBodyType0
from .step_call_query import StepCallQuery
from .step_time import StepTime
from .storage import Storage
from .storage_orders import StorageOrders
from .storage_report import StorageReport
from .stored_file import StoredFile
from .straggler import Straggler
from .strategy import Strategy
from .strategy_rate import StrategyRate
from .suite import Suite
from .suite_page import SuitePage
from .support_bundle import SupportBundle
from .support_bundle_events_item import SupportBundleEventsItem
from .support_bundle_fabrics_item import SupportBundleFabricsItem
from .support_bundle_recordings_item import SupportBundleRecordingsItem
from .support_bundle_settings import SupportBundleSettings
from .support_bundle_spec import SupportBundleSpec
from .support_bundle_trials_item import SupportBundleTrialsItem
from .support_bundle_versions import SupportBundleVersions
from .sweep import Sweep
from .sweep_page import SweepPage
from .sweep_plan import SweepPlan
from .sweep_points_by_state import SweepPointsByState
from .sweep_program import SweepProgram
from .sweep_program_env import SweepProgramEnv
from .sweep_program_secrets import SweepProgramSecrets
from .sweep_report import SweepReport
from .sweep_size import SweepSize
from .sweep_spec import SweepSpec
from .sweep_state import SweepState
from .switch import Switch
from .switch_page import SwitchPage
from .time_to_loss import TimeToLoss
from .timeline import Timeline
from .timeline_entry import TimelineEntry
from .timeline_entry_kind import TimelineEntryKind
from .token import Token
from .token_kind import TokenKind
from .token_page import TokenPage
from .token_spec import TokenSpec
from .token_work import TokenWork
from .training_spec import TrainingSpec
from .training_workload import TrainingWorkload
from .transport import Transport
from .trial import Trial
from .trial_capabilities import TrialCapabilities
from .trial_check import TrialCheck
from .trial_outcome import TrialOutcome
from .trial_page import TrialPage
from .trial_spec import TrialSpec
from .trial_state import TrialState
from .trial_step import TrialStep
from .unmatched_row import UnmatchedRow
from .uplink import Uplink
from .usage import Usage
from .usage_page import UsagePage
from .user import User
from .user_job_state import UserJobState
from .user_page import UserPage
from .user_project import UserProject
from .user_project_spec import UserProjectSpec
from .user_spec import UserSpec
from .user_update import UserUpdate
from .user_work import UserWork
from .variables import Variables
from .variables_env import VariablesEnv
from .variables_secrets import VariablesSecrets
from .verdict import Verdict
from .volume import Volume
from .volume_format import VolumeFormat
from .volume_grant import VolumeGrant
from .volume_order import VolumeOrder
from .volume_page import VolumePage
from .volume_request import VolumeRequest
from .volume_spec import VolumeSpec
from .volume_state import VolumeState
from .volume_status import VolumeStatus
from .volume_update import VolumeUpdate
from .volume_used import VolumeUsed
from .work import Work
from .work_kind import WorkKind
from .work_request import WorkRequest
from .work_request_project_data_roots_type_0 import WorkRequestProjectDataRootsType0
from .workload import Workload

__all__ = (
    "Access",
    "AdoptionSpec",
    "Advice",
    "AdviceOption",
    "AdviceSpec",
    "AffectedComposition",
    "Affinity",
    "Agent",
    "AgentProjectDataRoots",
    "Array",
    "ArrayDrive",
    "ArrayLargestGib",
    "ArrayOrder",
    "ArrayPage",
    "AssignedUserJob",
    "Assignment",
    "AssignmentJob",
    "Attachment",
    "AttachmentPage",
    "AttachmentSpec",
    "AttachmentState",
    "Attention",
    "Backend",
    "BackupAttempt",
    "BackupAttemptPage",
    "Baseline",
    "BaselinePage",
    "BaselineShape",
    "BaselineSpec",
    "Basis",
    "Benchmark",
    "BenchmarkPage",
    "BenchmarkParameters",
    "BenchmarkResult",
    "BenchmarkResultDataset",
    "BenchmarkResultSettings",
    "BenchmarkSpec",
    "BenchmarkState",
    "BenchmarkSummary",
    "BenchmarkSummaryPage",
    "Bottleneck",
    "Capabilities",
    "Capacity",
    "CapacityPage",
    "Cause",
    "CheckedGpu",
    "CheckReport",
    "CheckSpec",
    "ComparedRun",
    "Comparison",
    "ComparisonSpec",
    "Composition",
    "CompositionLogins",
    "CompositionPage",
    "CompositionSpec",
    "CompositionState",
    "CompositionUpdate",
    "Concern",
    "ConcernKind",
    "Conditions",
    "ConditionsSettings",
    "ConditionsSoftware",
    "ConfirmedTokens",
    "Constraint",
    "Contents",
    "CostLine",
    "CostReport",
    "CostTotal",
    "CurvePoint",
    "DataSource",
    "Decoder",
    "Delivery",
    "DeliveryPage",
    "DeliveryState",
    "Device",
    "DeviceKind",
    "DeviceLabels",
    "DeviceMove",
    "DevicePage",
    "DeviceRequest",
    "DeviceRequestLabelsType0",
    "DeviceState",
    "DeviceUpdate",
    "DeviceUpdateLabels",
    "Difference",
    "DifferenceKind",
    "DoctorFinding",
    "DriveOrder",
    "DriveStatus",
    "Endpoint",
    "Enrolment",
    "EnrolmentPage",
    "EnrolmentSpec",
    "Estimate",
    "EstimatedFigure",
    "EstimateSpec",
    "Event",
    "EventData",
    "EventDevice",
    "EventPage",
    "ExpectedDevice",
    "Experiment",
    "ExperimentHeading",
    "Fabric",
    "FabricConfig",
    "FabricDifference",
    "FabricDifferencePage",
    "FabricPage",
    "FabricSpec",
    "FabricSpecConfig",
    "FabricTrialResults",
    "FabricUpdate",
    "FabricUpdateConfig",
    "FieldChange",
    "FieldError",
    "Figures",
    "Fill",
    "Filling",
    "Finding",
    "FormerDrive",
    "FormerDrives",
    "Gpu",
    "GpuReading",
    "GpuReadingThrottledByType0Item",
    "GpuUtilization",
    "Grid",
    "GroupMapping",
    "GroupMappingPage",
    "GroupMappingSpec",
    "Handover",
    "HandoverSpec",
    "Hardware",
    "HardwareSoftware",
    "Health",
    "Host",
    "HostAction",
    "HostAnswer",
    "HostDevice",
    "HostLinks",
    "HostLoad",
    "HostOrders",
    "HostPage",
    "HostReport",
    "HostRole",
    "HostState",
    "HostTask",
    "HostTimeline",
    "HostUpdate",
    "IdleHolder",
    "IdleHolderPage",
    "ImportedColumn",
    "ImportReport",
    "Invitation",
    "IssuedEnrolment",
    "IssuedToken",
    "Job",
    "JobAttempt",
    "JobMeasurement",
    "JobMeasurementMetrics",
    "JobPage",
    "JobSpec",
    "JobSpecEnv",
    "JobSpecSecrets",
    "JobTemplate",
    "JoinRequest",
    "LabelChange",
    "LabelChangeAfter",
    "LabelChangeBefore",
    "LastCheck",
    "LatencySource",
    "Layout",
    "Link",
    "LoginAccount",
    "LoginClaim",
    "LoginGrant",
    "LoginMode",
    "LoginObstacle",
    "LoginOrders",
    "LoginPerson",
    "LoginReport",
    "LoginRequest",
    "LoginRequestSpec",
    "LoginResult",
    "LoginSecret",
    "LogLine",
    "LogPage",
    "MailSettings",
    "MailSettingsUpdate",
    "MaintenanceWindow",
    "MaintenanceWindowPage",
    "MaintenanceWindowSpec",
    "MappedRole",
    "Matrix",
    "Measured",
    "Measurement",
    "MeasurementDataset",
    "MeasurementSettings",
    "MemberSpec",
    "MessageRate",
    "Metric",
    "Mode",
    "ModelSize",
    "Mount",
    "MountOrder",
    "MountStatus",
    "Nearest",
    "NearestRequest",
    "NetworkInterface",
    "NetworkKind",
    "NetworkSpan",
    "NewNotificationRoute",
    "Node",
    "NodeLogin",
    "NodeMemory",
    "NodePaths",
    "NotificationKind",
    "NotificationRoute",
    "NotificationRoutePage",
    "NotificationRouteSpec",
    "NotificationRouteUpdate",
    "Order",
    "OutputChanges",
    "OutputFile",
    "OutputFilePage",
    "Outputs",
    "OwnerCost",
    "PeerRate",
    "PeerReading",
    "PendingCheck",
    "Percentiles",
    "Plan",
    "PlannedNode",
    "PlanSpec",
    "Point",
    "PointParameters",
    "PointState",
    "Portal",
    "Precision",
    "PredictedRate",
    "Prediction",
    "Preset",
    "Preview",
    "Price",
    "PricePage",
    "PriceSpec",
    "Problem",
    "Profile",
    "ProfilePage",
    "ProfileSpec",
    "ProfileUpdate",
    "Progress",
    "Project",
    "ProjectCost",
    "ProjectPage",
    "ProjectRole",
    "ProjectSpec",
    "ProjectUpdate",
    "Protection",
    "Published",
    "PublishedFigure",
    "Quota",
    "QuotaUse",
    "RackComposition",
    "RackDifference",
    "RackSpec",
    "RackStep",
    "RateOrigin",
    "RateSource",
    "ReadRate",
    "Receipt",
    "ReleaseWarning",
    "Renewal",
    "Report",
    "ReportedPoint",
    "ReportedPointParameters",
    "RevokedToken",
    "Role",
    "RouteState",
    "RouteTest",
    "RouteTestSpec",
    "RouteType",
    "Sample",
    "SamplePage",
    "ScratchDrive",
    "SearchHit",
    "SearchKind",
    "SearchResults",
    "Severity",
    "Shape",
    "ShareSpec",
    "Shortage",
    "SideBySide",
    "SingleGpu",
    "SiteFabric",
    "SiteFabricConfigType0",
    "SiteHost",
    "SiteProject",
    "SiteRoute",
    "SiteSpec",
    "SkippedResource",
    "SshKey",
    "SshKeyPage",
    "SshKeySpec",
    "SshServer",
    "Staging",
    "Standing",
    "StartingRate",
    "Status",
    "StepAction",
    "StepCall",
    "StepCallBodyType0",
    "StepCallQuery",
    "StepTime",
    "Storage",
    "StorageOrders",
    "StorageReport",
    "StoredFile",
    "Straggler",
    "Strategy",
    "StrategyRate",
    "Suite",
    "SuitePage",
    "SupportBundle",
    "SupportBundleEventsItem",
    "SupportBundleFabricsItem",
    "SupportBundleRecordingsItem",
    "SupportBundleSettings",
    "SupportBundleSpec",
    "SupportBundleTrialsItem",
    "SupportBundleVersions",
    "Sweep",
    "SweepPage",
    "SweepPlan",
    "SweepPointsByState",
    "SweepProgram",
    "SweepProgramEnv",
    "SweepProgramSecrets",
    "SweepReport",
    "SweepSize",
    "SweepSpec",
    "SweepState",
    "Switch",
    "SwitchPage",
    "Timeline",
    "TimelineEntry",
    "TimelineEntryKind",
    "TimeToLoss",
    "Token",
    "TokenKind",
    "TokenPage",
    "TokenSpec",
    "TokenWork",
    "TrainingSpec",
    "TrainingWorkload",
    "Transport",
    "Trial",
    "TrialCapabilities",
    "TrialCheck",
    "TrialOutcome",
    "TrialPage",
    "TrialSpec",
    "TrialState",
    "TrialStep",
    "UnmatchedRow",
    "Uplink",
    "Usage",
    "UsagePage",
    "User",
    "UserJobState",
    "UserPage",
    "UserProject",
    "UserProjectSpec",
    "UserSpec",
    "UserUpdate",
    "UserWork",
    "Variables",
    "VariablesEnv",
    "VariablesSecrets",
    "Verdict",
    "Volume",
    "VolumeFormat",
    "VolumeGrant",
    "VolumeOrder",
    "VolumePage",
    "VolumeRequest",
    "VolumeSpec",
    "VolumeState",
    "VolumeStatus",
    "VolumeUpdate",
    "VolumeUsed",
    "Work",
    "WorkKind",
    "Workload",
    "WorkRequest",
    "WorkRequestProjectDataRootsType0",
)
