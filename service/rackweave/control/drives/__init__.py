"""What is on each drive, and so whether it may be given out or erased.

A drive is `blank`, `used` by one of our compositions, or of `unknown` contents. Only a blank one
is given out, and only a used one is erased without an admin's word. The same holds for any device
that contains drives, and for pooled memory. Every change here needs the drive's fabric locked.
"""
