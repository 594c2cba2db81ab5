"""The `storage` workload: reads that bypass the page cache. It needs no PyTorch."""
