# rackweave run -f job.yaml
script: train.py
arguments: [--steps, 2000]
gpus: 4
output: out
