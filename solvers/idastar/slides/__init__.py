"""The kernels of IDA* in slides. In their paths, a digit is the line that a slide takes the blank to."""
