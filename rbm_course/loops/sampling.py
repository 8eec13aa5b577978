"""Random 32-bit words, and zeros and ones drawn with them. A word / 2^32 is a uniform.

Numba widens integers to 64 bits. Casting back to `uint32` lets it take twice as many at a time.
Threads may share R's stream, so its loops keep the GIL.
"""

import numpy as np
from numpy import uint32, uint64

from rbm_course.loops.compiling import njit
from rbm_course.support.checks import SLACK, Array

BLOCK = 1024  # cells sampled at a time, which stay in the CPU's fastest cache


@njit(nogil=False, _nrt=False)
def bernoulli(memory: Array, probabilities: Array, sample: Array) -> bool:
    """Fill `sample` as R's `rbinom(size = 1)` does. Tell whether all probabilities were in 0..1.

    Row 0 of `memory` is the twister's state, and three more rows are working space.
    """
    valid = True
    for start in range(0, sample.size, BLOCK):
        p, block = probabilities[start : start + BLOCK], sample[start : start + BLOCK]
        state, words, uncertain, spare = memory[0], memory[1], memory[2], memory[3]
        n_uncertain = uint32(0)
        for cell in range(p.size):  # R spends no word on a probability of exactly 0 or 1
            uncertain[cell] = p[cell] * (1 - p[cell]) > 0
            n_uncertain = uint32(n_uncertain + uncertain[cell])
            valid &= (p[cell] >= -SLACK) & (p[cell] <= 1 + SLACK)
        if n_uncertain == p.size:
            twister(state, words[: p.size])
        else:
            twister(state, spare[1 : 1 + n_uncertain])
            _deal(spare, uncertain, words[: p.size + 1])
        for cell in range(p.size):  # a small uniform picks the likelier outcome, which is 0 at 0.5
            is_likelier = words[cell] / 2**32 < max(p[cell], 1 - p[cell])
            block[cell] = is_likelier == (p[cell] > 0.5)
    return valid


@njit(_nrt=False)
def _deal(words: Array, uncertain: Array, dealt: Array) -> None:
    """Give each uncertain cell the next of words[1], words[2], ..., and the others any word."""
    used = uint64(0)
    for pair in range(dealt.size // 2):  # neighbours get neighbours, which is a single copy
        used += uncertain[2 * pair]
        dealt[2 * pair], dealt[2 * pair + 1] = words[used], words[used + uint64(1)]
        used += uncertain[2 * pair + 1]


@njit(nogil=False, _nrt=False)
def twister(state: Array, words: Array) -> None:
    """Fill up to BLOCK `words` from R's generator, the Mersenne Twister.

    `state` is the last 624 terms of its sequence, and then room for the next BLOCK.
    """
    n_terms = state.size - BLOCK
    for start in range(0, words.size, 192):  # so few new terms do not depend on one another
        old, new, outputs = state[start:], state[start + n_terms :], words[start : start + 192]
        for i in range(outputs.size):
            joined = uint32(old[i] & 0x80000000 | old[i + 1] & 0x7FFFFFFF)
            new[i] = x = uint32(old[i + 397] ^ joined >> 1 ^ (0x9908B0DF if joined & 1 else 0))
            x = uint32(x ^ x >> 11)
            x = uint32(x ^ x << 7 & 0x9D2C5680)
            x = uint32(x ^ x << 15 & 0xEFC60000)
            outputs[i] = x ^ x >> 18
    last = state[words.size :]
    for i in range(n_terms):
        state[i] = last[i]


@njit(nogil=False)
def uniforms(state: Array, out: Array) -> None:
    """Fill `out` as R's `runif` does, which never gives exactly 0."""
    words = np.empty(BLOCK, uint32)
    for start in range(0, out.size, BLOCK):
        block = out[start : start + BLOCK]
        twister(state, words[: block.size])
        for cell in range(block.size):
            block[cell] = words[cell] / 2**32 if words[cell] else 1.1641532185403984e-10


@njit
def fast_bernoulli(state: Array, probabilities: Array, sample: Array) -> None:
    """Fill `sample` with zeros and ones. float32 and float64 see the same 24-bit uniforms."""
    words = np.empty(BLOCK, uint32)
    for start in range(0, sample.size, BLOCK):
        p, block = probabilities[start : start + BLOCK], sample[start : start + BLOCK]
        xoshiro(state, words[: -(-p.size // 128) * 128])
        for cell in range(p.size):
            block[cell] = np.float32(words[cell] >> 8) * np.float32(2.0**-24) < p[cell]


@njit(_nrt=False)
def xoshiro(state: Array, words: Array) -> None:
    """Fill `words`, 128 at a time, from 16 xoshiro128++ generators (Blackman and Vigna) in turn."""
    for start in range(0, words.size - 127, 128):
        batch = words[start:]
        for i in range(min(16, state.size)):
            a, b, c, d = state[i], state[i + 16], state[i + 32], state[i + 48]
            for turn in range(8):
                total, c, d = uint32(a + d), uint32(c ^ a), uint32(d ^ b)
                batch[16 * turn + i] = uint32(total << 7 | total >> 25) + a
                a, b, c = uint32(a ^ d), uint32(b ^ c), uint32(c ^ b << 9)
                d = uint32(d << 11 | d >> 21)
            state[i], state[i + 16], state[i + 32], state[i + 48] = a, b, c, d
