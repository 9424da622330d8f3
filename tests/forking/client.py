"""Give the server our streams, folder, environment and arguments, and exit as its command does."""

import marshal
import os
import socket
import sys

address, *arguments = sys.argv[1:]
with socket.socket(socket.AF_UNIX) as connection:
    connection.connect(address)
    socket.send_fds(connection, [b"."], [0, 1, 2, os.open(".", os.O_RDONLY)])
    connection.sendall(marshal.dumps((arguments, dict(os.environ))))
    status = connection.recv(1)
sys.exit(status[0] if status else "Traceback: the command's process crashed.")
