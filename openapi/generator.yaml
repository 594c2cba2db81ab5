package_name_override: rackweave_client
literal_enums: true
post_hooks: []
class_overrides:
  DeviceUpdateLabelsType0: {class_name: DeviceUpdateLabels, module_name: device_update_labels}
  FabricConfigType0: {class_name: FabricConfig, module_name: fabric_config}
