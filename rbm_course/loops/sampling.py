"""Random 32-bit words, and zeros and ones drawn with them. A word divided by 2^32 is a uniform.

All these loops are tuned. Numba widens integers to 64 bits, and the casts back to `uint32` let it
work on twice as many at once. Threads may share R's stream, so its loops keep Python's lock.
"""

import numpy as np
from numpy import uint32, uint64

from rbm_course.loops.compiling import njit
from rbm_course.support.checks import SLACK, Array

BLOCK = 1024  # this many cells are sampled at a time, and stay in the CPU's fastest cache
LEAST_UNIFORM = 1.1641532185403984e-10  # what R returns in place of 0


@njit(nogil=False, _nrt=False)
def bernoulli(memory: Array, probabilities: Array, sample: Array) -> bool:
    """Tuned for speed. It equals this plain loop, but draws its uniforms a block at a time:

        uniform = np.empty(1)
        for cell, p in enumerate(probabilities):
            if p <= 0 or p >= 1:  # R spends no random number on a certain outcome
                sample[cell] = p >= 1
                continue
            uniforms(memory[0], uniform)
            if p > 0.5:  # a small uniform picks the likelier outcome
                sample[cell] = uniform[0] < p
            else:
                sample[cell] = uniform[0] >= 1 - p
        return all(-SLACK <= p <= 1 + SLACK for p in probabilities)

    That is what R's `rbinom(size = 1)` does. Row 0 of `memory` is the state of R's generator, and
    three more rows are working space.
    """
    is_valid = True
    for start in range(0, sample.size, BLOCK):
        p = probabilities[start : start + BLOCK]
        block = sample[start : start + BLOCK]
        state = memory[0]
        words = memory[1]
        is_uncertain = memory[2]
        fresh_words = memory[3]

        n_uncertain = uint32(0)
        for cell in range(p.size):
            is_uncertain[cell] = p[cell] * (1 - p[cell]) > 0
            n_uncertain = uint32(n_uncertain + is_uncertain[cell])
            is_valid &= (p[cell] >= -SLACK) & (p[cell] <= 1 + SLACK)
        if n_uncertain == p.size:
            twister(state, words[: p.size])
        else:
            twister(state, fresh_words[1 : 1 + n_uncertain])
            _deal(fresh_words, is_uncertain, words[: p.size + 1])
        for cell in range(p.size):
            picks_likelier = words[cell] / 2**32 < max(p[cell], 1 - p[cell])
            block[cell] = picks_likelier == (p[cell] > 0.5)
    return is_valid


@njit(_nrt=False)
def _deal(words: Array, is_uncertain: Array, dealt: Array) -> None:
    """Give each uncertain cell the next of words[1], words[2], ..., and the others any word."""
    n_used = uint64(0)
    for pair in range(dealt.size // 2):  # two cells get neighbouring words, which is a single copy
        n_used += is_uncertain[2 * pair]
        first = words[n_used]
        second = words[n_used + uint64(1)]
        dealt[2 * pair] = first
        dealt[2 * pair + 1] = second
        n_used += is_uncertain[2 * pair + 1]


@njit(nogil=False, _nrt=False)
def twister(state: Array, words: Array) -> None:
    """Tuned for speed. It equals this plain loop, but works out many terms at once:

        terms = state[:624].tolist()
        for cell in range(words.size):
            joined = (terms[-624] & 0x80000000) | (terms[-623] & 0x7FFFFFFF)
            x = terms[-227] ^ (joined >> 1) ^ (0x9908B0DF if joined & 1 else 0)
            terms.append(x)
            x ^= x >> 11
            x ^= (x << 7) & 0x9D2C5680
            x ^= (x << 15) & 0xEFC60000
            words[cell] = x ^ (x >> 18)
        state[:624] = terms[-624:]

    That is R's generator, the Mersenne Twister. `state` holds the last 624 terms of its sequence,
    and then room for BLOCK more. `words` may have up to BLOCK cells.
    """
    n_terms = state.size - BLOCK
    for start in range(0, words.size, 192):  # 192 new terms never depend on one another
        old = state[start:]
        new = state[start + n_terms :]
        outputs = words[start : start + 192]
        for i in range(outputs.size):
            joined = uint32((old[i] & 0x80000000) | (old[i + 1] & 0x7FFFFFFF))
            x = uint32(old[i + 397] ^ (joined >> 1) ^ (0x9908B0DF if joined & 1 else 0))
            new[i] = x
            x = uint32(x ^ (x >> 11))
            x = uint32(x ^ ((x << 7) & 0x9D2C5680))
            x = uint32(x ^ ((x << 15) & 0xEFC60000))
            outputs[i] = x ^ (x >> 18)
    last_terms = state[words.size :]
    for i in range(n_terms):
        state[i] = last_terms[i]


@njit(nogil=False)
def uniforms(state: Array, out: Array) -> None:
    """Tuned for speed. It equals this plain loop, but draws its words a block at a time:

        word = np.empty(1, np.uint32)
        for cell in range(out.size):
            twister(state, word)
            out[cell] = word[0] / 2**32 if word[0] else LEAST_UNIFORM

    That is what R's `runif` does.
    """
    words = np.empty(BLOCK, uint32)
    for start in range(0, out.size, BLOCK):
        block = out[start : start + BLOCK]
        twister(state, words[: block.size])
        for cell in range(block.size):
            block[cell] = words[cell] / 2**32 if words[cell] else LEAST_UNIFORM


@njit
def fast_bernoulli(state: Array, probabilities: Array, sample: Array) -> None:
    """Tuned for speed. It equals this plain loop, but draws its words a block at a time:

        words = np.empty(128, np.uint32)
        for cell, p in enumerate(probabilities):
            if cell % 128 == 0:
                xoshiro(state, words)
            uniform = (words[cell % 128] >> 8) / 2**24
            sample[cell] = uniform < p

    A uniform has 24 bits, so that float32 and float64 see the same one.
    """
    words = np.empty(BLOCK, uint32)
    for start in range(0, sample.size, BLOCK):
        p = probabilities[start : start + BLOCK]
        block = sample[start : start + BLOCK]
        n_words = (p.size + 127) // 128 * 128
        xoshiro(state, words[:n_words])
        for cell in range(p.size):
            block[cell] = np.float32(words[cell] >> 8) * np.float32(2.0**-24) < p[cell]


@njit(_nrt=False)
def xoshiro(state: Array, words: Array) -> None:
    """Tuned for speed. It equals this plain loop, but runs all 16 generators at once:

        def rotated(x, n_bits):
            x %= 2**32
            return (x << n_bits) % 2**32 | x >> (32 - n_bits)

        for cell in range(words.size // 128 * 128):
            generator = state[cell % 16 :: 16]
            a, b, c, d = generator.tolist()
            words[cell] = (rotated(a + d, 7) + a) % 2**32
            c ^= a
            d ^= b
            generator[:] = a ^ d, b ^ c, (c ^ (b << 9)) % 2**32, rotated(d, 11)

    Each generator is Blackman and Vigna's xoshiro128++, with four of the 64 words of `state`.
    """
    for start in range(0, words.size - 127, 128):
        batch = words[start:]
        for i in range(min(16, state.size)):  # with a plain 16 the compiler would unroll this loop
            a = state[i]
            b = state[i + 16]
            c = state[i + 32]
            d = state[i + 48]
            for turn in range(8):
                total = uint32(a + d)
                batch[16 * turn + i] = uint32((total << 7) | (total >> 25)) + a
                shifted = b << 9
                c = uint32(c ^ a)
                d = uint32(d ^ b)
                b = uint32(b ^ c)
                a = uint32(a ^ d)
                c = uint32(c ^ shifted)
                d = uint32((d << 11) | (d >> 21))
            state[i] = a
            state[i + 16] = b
            state[i + 32] = c
            state[i + 48] = d
