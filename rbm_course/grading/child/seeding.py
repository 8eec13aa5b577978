"""Seed every generator that a student may use, so that a file always gets the same mark."""

import os
import random
import sys

import numpy as np

from rbm_course import set_seed


def seed_everything(seed: int) -> None:
    random.seed(seed)
    # Code that asks for a fresh seed, as np.random.default_rng() does, gets it from these two.
    fixed_bytes = random.Random(random.random()).randbytes
    vars(os)["urandom"] = fixed_bytes
    vars(random)["_urandom"] = fixed_bytes
    np.random.seed(random.getrandbits(32))
    set_seed(random.getrandbits(31))
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(random.getrandbits(32))
