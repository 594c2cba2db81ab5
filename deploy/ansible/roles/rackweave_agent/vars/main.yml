rackweave_extras: >-
  {{ '[train,gpu-decode]' if rackweave_gpu_decode | bool else '[train]' if rackweave_train | bool else '' }}
