"""Given the two ends of a loopback connection, says whether the caller is a program of the server's own account."""

import os
import socket
import struct
import sys
from contextlib import suppress

import psutil

Address = tuple[str, int]

# From Linux's sock_diag(7): a request for one socket, and the reply as far as its state, owner and inode.
_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _IS_REQUEST = 4, 20, 1
_HEADER, _REQUEST, _ENDS = struct.Struct("=IHHII"), struct.Struct("=BBxxI"), struct.Struct("!HH16s16sIQ")
_REPLY = struct.Struct("=4xH10x xB2x48x12xII")
_LISTENING, _ANY_STATE, _ANY_COOKIE = 10, 2**32 - 1, 2**64 - 1


def is_own(caller: Address, server: Address) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):  # some sandboxes have no such service
            return _owner_from_kernel(caller, server) == os.geteuid()
    return _is_held_by_own_process(caller, server)


def _owner_from_kernel(caller: Address, server: Address) -> int:
    """This takes microseconds, where reading the list of all connections takes milliseconds."""
    family = socket.AF_INET6 if ":" in caller[0] else socket.AF_INET
    hosts = (socket.inet_pton(family, host) for host in (caller[0], server[0]))
    request = _REQUEST.pack(family, socket.IPPROTO_TCP, _ANY_STATE)
    request += _ENDS.pack(caller[1], server[1], *hosts, 0, _ANY_COOKIE)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        kernel.send(_HEADER.pack(_HEADER.size + len(request), _SOCK_DIAG_BY_FAMILY, _IS_REQUEST, 0, 0) + request)
        reply = kernel.recv(4096)
    kind, state, owner, inode = _REPLY.unpack_from(reply.ljust(_REPLY.size, b"\0"))
    if kind != _SOCK_DIAG_BY_FAMILY:
        raise OSError("The kernel does not know the connection")
    # A socket that its program has closed has no inode, and is reported as root's whoever made it.
    return owner if inode and state != _LISTENING else -1


def _is_held_by_own_process(caller: Address, server: Address) -> bool:
    """The newest processes come first, since the caller is often one that has just started."""
    for pid in reversed(psutil.pids()):
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if process.uids().effective == os.geteuid() and any(
                (_plain(held.laddr), _plain(held.raddr)) == (caller, server) for held in process.net_connections("tcp")
            ):
                return True
    return False


def _plain(address: Address | tuple[()]) -> Address | None:
    return (address[0].removeprefix("::ffff:"), address[1]) if address else None
