"""The versions of the package and of the wire protocol."""

VERSION = "0.1.0"
PROTOCOL = 1
KEY_FORMAT = "taquin-key 1"
