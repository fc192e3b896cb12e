"""Finds, explains, checks and partitions the sharding of a JAX function.

Each call lowers the function and hands it to the shardwright command, which is built into this package.
"""

from ._command import Error
from ._explain import Explanation, check, explain
from ._partition import partition
from ._search import Found, search

__all__ = ["Error", "Explanation", "Found", "check", "explain", "partition", "search"]
