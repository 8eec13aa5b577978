"""`RBM.fit` on a GPU, beside a plain PyTorch loop: `python -m benchmarks.gpu`."""

import argparse
import warnings
from functools import partial
from timeit import repeat

import numpy as np
import torch

from benchmarks.peers import torch_pcd
from rbm_course import RBM, load_digits

N_CASES = 51_200
SIZES = [(64, 128, 32), (256, 256, 32), (784, 500, 100), (784, 4096, 1024)]


def microseconds(job, n_updates):
    return 1e6 * min(repeat(job, number=1, repeat=3)) / n_updates


def row(p, h, batch_size, device):
    digits = load_digits().inputs.T.round().astype(np.float32)
    X, n_batches = np.resize(np.tile(digits, 4)[:, -p:], (N_CASES, p)), N_CASES // batch_size
    n_iter = min(10_000 // n_batches, 60) if device else 1

    def ours(sampler):
        rbm = RBM(h, batch_size=batch_size, n_iter=n_iter, sampler=sampler, device=device)
        return microseconds(partial(rbm.fit, X), n_iter * n_batches)

    def plain(precision):
        torch.backends.cuda.matmul.fp32_precision = precision
        loop = partial(torch_pcd, X, h, batch_size, n_iter, torch.get_num_threads(), device=device)
        return microseconds(loop, n_iter * n_batches)

    times = [ours("auto"), ours("pcd"), *(map(plain, ["tf32", "none"]) if device else [])]
    return f"| {p} x {h}, batch {batch_size} | {' | '.join(f'{time:.0f}' for time in times)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help='or "" for Numba')
    device = parser.parse_args().device or None
    warnings.simplefilter("ignore")
    print(torch.cuda.get_device_name() if device == "cuda" else device, torch.__version__, "\n")
    print('| Microseconds an update | Default | `"pcd"` | Plain loop, TF32 | Plain loop |')
    print("|---|--:|--:|--:|--:|")
    for size in SIZES:
        print(row(*size, device), flush=True)


if __name__ == "__main__":
    main()
