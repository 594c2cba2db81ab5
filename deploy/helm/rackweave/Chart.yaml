apiVersion: v2
name: rackweave
description: Gives a cluster's nodes GPUs from a composable fabric, as its pods ask for them
version: 0.1.0
kubeVersion: ">=1.30.0-0"
