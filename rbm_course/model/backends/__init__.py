"""The few array operations under the model, once for Numba and once for PyTorch.

Code above them gets a backend with `backend_of(some_array)`. Apart from the backend's methods, it
uses only what arrays and tensors can both do: arithmetic, slices, `.T`, `.reshape`, `.sum` and
`.mean`. So the model, the samplers and training are written once, for every device.
"""

from typing import Any

import numpy as np

from rbm_course.model.backends.numba_backend import NumbaBackend

Backend = NumbaBackend  # for annotations; `TorchBackend` has the same methods
NUMBA = NumbaBackend()


def backend_on(device: Any) -> Backend:
    """Return the backend for `RBM(device=...)`, or say why that device cannot be used."""
    if device is None:
        return NUMBA
    try:
        from rbm_course.model.backends.torch_backend import torch_backend_on
    except ImportError as error:
        raise ValueError(
            f"device is {device!r}, which needs PyTorch ({error}). Run pip install torch, "
            "or use device=None."
        ) from None
    return torch_backend_on(str(device))


def backend_of(array: Any) -> Backend:
    """Return the backend that works on this array or tensor."""
    if isinstance(array, np.ndarray):
        return NUMBA
    return backend_on(array.device)
