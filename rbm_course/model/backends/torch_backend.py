"""The model's array operations on PyTorch's tensors, which are always float32.

`NumbaBackend` says what each operation does.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rbm_course.streams import FastStream

Update = Callable[[Tensor, Any], bool]
StepSettings = tuple[Tensor, float, float]  # learning rate, momentum and decay


class TensorStream:
    """Random numbers on a device. PyTorch's global generator is not used."""

    def __init__(self, device: torch.device, seed: int) -> None:
        self.device = device
        self.generator = torch.Generator(device).manual_seed(seed)

    def uniform(self, shape: tuple[int, ...]) -> Tensor:
        return torch.rand(shape, generator=self.generator, device=self.device, dtype=torch.float32)

    def bernoulli(self, probabilities: Tensor) -> Tensor:
        uniforms = self.uniform(probabilities.shape[::-1]).T
        return uniforms.lt_(probabilities)


class TorchBackend:
    """Computes on one of PyTorch's devices."""

    lib = torch
    runs_at_once = 10**6
    logistic = staticmethod(torch.sigmoid_)

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self._can_record = True  # whether a CUDA graph can hold all that an update does

    def from_numpy(self, array: Any, dtype: Any = None) -> Tensor:
        rows = np.require(array.T, np.float32, ["C", "W"])
        return torch.from_numpy(rows).to(self.device, copy=True).t()

    def to_numpy(self, array: Tensor) -> np.ndarray:
        return array.cpu().numpy()

    def stream(self, source: FastStream) -> TensorStream:
        return TensorStream(self.device, int(source.generator.integers(2**63)))

    def normal(self, like: Tensor, stream: TensorStream) -> Tensor:
        # Before macOS 15, `normal_` leaves a tensor unchanged unless it is contiguous.
        rows = torch.empty(like.shape[::-1], device=self.device, dtype=torch.float32)
        return rows.normal_(generator=stream.generator).T

    def product(self, left: Tensor, right: Tensor, bias: Tensor) -> Tensor:
        return torch.addmm(bias, right.T, left.T).T

    def tempered(self, inputs: Tensor, beta: Any, shift: Tensor | None = None) -> Tensor:
        scaled = inputs * beta
        if shift is not None:
            scaled += shift[:, None]
        return scaled

    def goodness(self, hidden: Tensor, inputs: Tensor, visible: Tensor, bias: Tensor) -> Tensor:
        return (hidden * inputs).sum(0).addmv_(visible.T, bias)

    def swaps(self, goodness: Tensor, betas: Tensor, uniforms: Tensor) -> tuple[Tensor, Tensor]:
        order = torch.arange(len(goodness), device=self.device).reshape(betas.shape)
        least_gains = uniforms[:, :-1].log() / -betas.diff()
        swapped = torch.empty_like(least_gains)
        for first in (0, 1):  # even pairs of neighbours, then odd ones
            cold = order[:, first:-1:2]
            hot = order[:, first + 1 :: 2]
            swap = goodness[hot] - goodness[cold] > least_gains[:, first::2]
            swapped[:, first::2] = swap
            cold[:], hot[:] = torch.where(swap, hot, cold), torch.where(swap, cold, hot)
        return order.ravel(), swapped.mean(0)

    def respace(self, betas: Tensor, growth: Tensor) -> None:
        summed_gaps = (1e-7 - betas[0].diff() * growth).cumsum(0)
        betas[:, 1:] = 1 - summed_gaps / summed_gaps[-1].clip(min=1)

    def softmax(self, inputs: Tensor) -> Tensor:
        return inputs.softmax(1)

    def choose_levels(self, probabilities: Tensor, uniforms: Tensor) -> Tensor:
        chosen = (probabilities[:, :-1].cumsum(1) <= uniforms[:, None]).sum(1, keepdim=True)
        return torch.zeros_like(probabilities).scatter_(1, chosen, 1.0)

    def solve_free(self, precision: Tensor, free: Tensor, pull: Tensor) -> Tensor:
        self._can_record = False  # the library that solves equations may use the CPU too
        rows = free.T
        # A held unit gets a row and a column of the identity matrix, so its result is 0.
        matrices = precision * rows[:, :, None] * rows[:, None, :] + torch.diag_embed(1 - rows)
        solution, _ = torch.linalg.solve_ex(matrices, (pull.T * rows)[:, :, None])
        return solution[:, :, 0].T

    def statistics(self, visible: Tensor, hidden: Tensor, out: Tensor) -> Tensor:
        return out.T.addmm_(visible, hidden.T, beta=0, alpha=1 / visible.shape[1]).T

    def subtract_statistics(self, visible: Tensor, hidden: Tensor, out: Tensor) -> Tensor:
        return out.T.addmm_(visible, hidden.T, alpha=-1 / visible.shape[1]).T

    def bias_gradient(
        self, data: Tensor, samples: Tensor, offset: Tensor, fraction: float
    ) -> Tensor:
        data_mean = data.mean(1)
        offset.lerp_(data_mean, fraction)
        return data_mean - samples.mean(1)

    def climb_centred(
        self,
        weights: Tensor,
        velocity: Tensor,
        gradient: Tensor,
        bias_gradients: tuple[Tensor, Tensor],
        offsets: tuple[Tensor, Tensor] | None,
        settings: StepSettings,
    ) -> bool:
        learning_rate, momentum, decay = settings
        step = gradient.add(weights, alpha=-decay)
        if offsets is not None:
            visible_gradient, hidden_gradient = bias_gradients
            visible_offset, hidden_offset = offsets
            # One product subtracts both of centring's outer products.
            visible_factors = torch.stack([visible_gradient, visible_offset])
            hidden_factors = torch.stack([hidden_offset, hidden_gradient])
            step.T.addmm_(visible_factors.T, hidden_factors, alpha=-1)
            visible_gradient.addmv_(step.T, hidden_offset, alpha=-1)
            hidden_gradient.addmv_(step, visible_offset, alpha=-1)
        return self.climb_bias(weights, velocity, step, (learning_rate, momentum, 0))

    def climb_bias(
        self, bias: Tensor, velocity: Tensor, gradient: Tensor, settings: StepSettings
    ) -> bool:
        learning_rate, momentum, decay = settings
        step = gradient
        if decay:
            step.add_(bias, alpha=-decay)
        if momentum:
            step = torch.add(step, velocity, alpha=momentum, out=velocity)
        bias.addcmul_(step, learning_rate)
        # To check for overflow here, the CPU would have to wait for the device.
        # The history checks once after each pass instead.
        return True

    def carry_over(self, old: Any, new: Any) -> Any:
        """Copy the new values into the old tensors, since a CUDA graph reads fixed addresses."""
        if type(old) is not type(new):
            return new
        if isinstance(new, tuple):
            return type(new)(*map(self.carry_over, old, new))
        if old.shape != new.shape:
            return new
        return old.copy_(new)

    def speed_up(self, update: Update, stream: TensorStream) -> Update:
        """Starting an update's kernels takes longer than running them, so CUDA replays a graph."""
        learning_rate = torch.zeros((), device=self.device, dtype=torch.float32)
        self._can_record = self.device.type == "cuda"
        shapes_seen: set[torch.Size] = set()
        graphs: dict[torch.Size, tuple[Tensor, Any]] = {}

        def fast_update(batch: Tensor, value: float) -> bool:
            learning_rate.fill_(value)
            if not self._can_record or batch.shape not in shapes_seen:
                shapes_seen.add(batch.shape)  # the first update of a size sets up what it needs
                return update(batch, learning_rate)
            if batch.shape not in graphs:
                graph_input = torch.empty_like(batch)
                graph = _record_graph(lambda: update(graph_input, learning_rate), stream)
                graphs[batch.shape] = (graph_input, graph)
            graph_input, graph = graphs[batch.shape]
            graph_input.copy_(batch)
            graph.replay()
            return True

        return fast_update

    @contextmanager
    def working(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            if "out of memory" not in str(error) and "allocate memory" not in str(error):
                raise
            raise MemoryError(
                f"The device {self.device} ran out of memory. It holds all of X and four copies of "
                "the weights. Use fewer units or smaller batches, or partial_fit on parts of X."
            ) from None


def _record_graph(work: Callable[[], object], stream: TensorStream) -> Any:
    """Record a CUDA graph. Its products round their factors to ten bits, far below the noise."""
    graph = torch.cuda.CUDAGraph()
    graph.register_generator_state(stream.generator)
    matmul = torch.backends.cuda.matmul
    earlier_precision = matmul.fp32_precision
    matmul.fp32_precision = "tf32"
    try:
        with torch.cuda.device(stream.device), torch.cuda.graph(graph, stream=torch.cuda.Stream()):
            work()
    finally:
        matmul.fp32_precision = earlier_precision
    torch.cuda.synchronize(stream.device)  # recording rewinds the generator, on another queue
    return graph


@cache
def torch_backend_on(name: str) -> Any:
    """Return the `TorchBackend` for a device, or say why that device cannot be used."""
    try:
        device = torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(
            f"device is {name!r}, which PyTorch cannot use here: {str(error).splitlines()[0]}. "
            "Choose 'cuda' for an NVIDIA GPU, 'mps' for Apple's, 'cpu', or None for Numba."
        ) from None
    if str(device) != name:  # "cuda" and "cuda:0" share one backend
        return torch_backend_on(str(device))
    return TorchBackend(device)
