"""Judging a user's own design.

`judge(submission, job)` is the entry point for HDL, and `judge_python` for Python. The checks
themselves know nothing of HDL: `examine` takes any `Subject`, and `examine_block` any function
that answers a block's cases.
"""

from ..tools.conversation import Limits
from .blocks import BLOCKS, BlockName, examine_block
from .checks import examine
from .judging import judge
from .mapping.port_map import PortMap, read_port_map
from .python import judge_python
from .subject import LearnerSubject, Seen, Subject
from .submission import Submission
from .verdict import Fault, NotChecked, Verdict, Working

__all__ = [
    "BLOCKS",
    "BlockName",
    "Fault",
    "LearnerSubject",
    "Limits",
    "NotChecked",
    "PortMap",
    "Seen",
    "Subject",
    "Submission",
    "Verdict",
    "Working",
    "examine",
    "examine_block",
    "judge",
    "judge_python",
    "read_port_map",
]
