"""`RBM.fit` on a GPU, beside a plain PyTorch loop and the CPU: `python -m benchmarks.gpu`."""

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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    device = parser.parse_args().device
    warnings.simplefilter("ignore")
    print(torch.cuda.get_device_name() if device == "cuda" else device, torch.__version__, "\n")
    print('| Size | `"pcd"` | Plain PyTorch | Times faster | `"pcd"`, no GPU | Default | No GPU |')
    print("|---|--:|--:|--:|--:|--:|--:|")
    digits = load_digits().inputs.T.round().astype(np.float32)
    for p, h, batch_size in SIZES:
        X = np.resize(np.tile(digits, 4)[:, -p:], (N_CASES, p))
        n_batches = N_CASES // batch_size
        n_iter = min(10_000 // n_batches, 60)

        def ours(n_iter, X=X, h=h, batch_size=batch_size, n_batches=n_batches, **settings):
            rbm = RBM(h, batch_size=batch_size, n_iter=n_iter, random_state=0, **settings)
            return microseconds(partial(rbm.fit, X), n_iter * n_batches)

        eager = partial(torch_pcd, X, h, batch_size, n_iter, torch.get_num_threads(), device=device)
        pcd, plain = (
            ours(n_iter, sampler="pcd", device=device),
            microseconds(eager, n_iter * n_batches),
        )
        others = ours(1, sampler="pcd"), ours(n_iter, device=device), ours(1)
        cells = (
            f"{pcd:.0f}",
            f"{plain:.0f}",
            f"**{plain / pcd:.1f}**",
            *(f"{t:.0f}" for t in others),
        )
        print(f"| {p} x {h}, batch {batch_size} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
