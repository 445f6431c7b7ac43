"""Boards, moves and messages: what clients and the daemon agree on. Private: import from `taquin.client`."""
