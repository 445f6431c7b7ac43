"""The socket, and the clients on it."""
