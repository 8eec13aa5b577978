"""The operations of `arrays.py` on PyTorch's tensors, which are always float32."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rbm_course.products import ADD, LOGISTIC
from rbm_course.streams import FastStream


class TensorStream:
    """Random numbers on a device, apart from PyTorch's global ones."""

    def __init__(self, device: torch.device, seed: int) -> None:
        self.device, self.generator = device, torch.Generator(device).manual_seed(seed)

    def uniform(self, shape: tuple[int, ...]) -> Tensor:
        return torch.rand(shape, generator=self.generator, device=self.device, dtype=torch.float32)

    def bernoulli(self, probabilities: Tensor) -> Tensor:
        return self.uniform(probabilities.shape[::-1]).T.lt_(probabilities)


class Tensors:
    """See `NumbaArrays` for what each operation does."""

    lib, logistic = torch, staticmethod(torch.sigmoid_)
    runs_at_once = 10**6

    def __init__(self, device: torch.device) -> None:
        self.device = device

    def put(self, array: Any, dtype: Any = None) -> Tensor:
        rows = np.require(array.T, np.float32, ["C", "W"])
        return torch.from_numpy(rows).to(self.device, copy=True).t()

    def get(self, array: Tensor) -> np.ndarray:
        return array.cpu().numpy()

    def stream(self, source: FastStream) -> TensorStream:
        return TensorStream(self.device, int(source.generator.integers(2**63)))

    def normal(self, like: Tensor, stream: TensorStream) -> Tensor:
        return torch.empty_like(like).normal_(generator=stream.generator)

    def product(
        self, left: Any, right: Any, bias: Any, divisor: float = 1, finish: int = 0, out: Any = None
    ) -> Tensor:
        if bias is None:
            return out.T.addmm_(right.T, left.T, beta=int(finish == ADD), alpha=1 / divisor).T
        result = torch.addmm(bias, right.T, left.T, beta=1 / divisor, alpha=1 / divisor).T
        return result.sigmoid_() if finish == LOGISTIC else result

    def tempered(self, inputs: Tensor, beta: Any, shift: Tensor | None = None) -> Tensor:
        return inputs * beta if shift is None else (inputs * beta).add_(shift[:, None])

    def goodness(self, hidden: Tensor, inputs: Tensor, visible: Tensor, bias: Tensor) -> Tensor:
        return (hidden * inputs).sum(0).addmv_(visible.T, bias)

    def swaps(self, goodness: Tensor, betas: Tensor, uniforms: Tensor) -> tuple[Tensor, Tensor]:
        order = torch.arange(len(goodness), device=self.device).reshape(betas.shape)
        least_gains = uniforms[:, :-1].log() / -betas.diff()
        swapped = torch.empty_like(least_gains)
        for first in 0, 1:
            cold, hot = order[:, first:-1:2], order[:, first + 1 :: 2]
            swap = swapped[:, first::2] = goodness[hot] - goodness[cold] > least_gains[:, first::2]
            cold[:], hot[:] = torch.where(swap, hot, cold), torch.where(swap, cold, hot)
        return order.ravel(), swapped.mean(0)

    def respace(self, betas: Tensor, growth: Tensor) -> None:
        sums = (1e-7 - betas[0].diff() * growth).cumsum(0)
        betas[:, 1:] = 1 - sums / sums[-1].clip(min=1)

    def mean_gap(self, data: Tensor, dream: Tensor, offset: Tensor, pull: float) -> Tensor:
        mean = data.mean(1)
        offset.lerp_(mean, pull)
        return mean - dream.mean(1)

    def climb_centred(
        self, weights: Tensor, speed: Tensor, gradient: Tensor, gaps: Any, offsets: Any, how: Any
    ) -> bool:
        step = gradient.add(weights, alpha=-how[2])
        if offsets:
            visible, hidden = torch.stack([gaps[0], offsets[0]]), torch.stack([offsets[1], gaps[1]])
            step.T.addmm_(visible.T, hidden, alpha=-1)
            gaps[0].addmv_(step.T, offsets[1], alpha=-1)
            gaps[1].addmv_(step, offsets[0], alpha=-1)
        return self.climb_bias(weights, speed, step, (*how[:2], 0))

    def climb_bias(self, bias: Tensor, speed: Tensor, gap: Tensor, how: Any) -> bool:
        rate, momentum, decay = how
        step = gap.add_(bias, alpha=-decay) if decay else gap
        if momentum:
            step = torch.add(step, speed, alpha=momentum, out=speed)
        bias.addcmul_(step, rate)
        return True  # looking would make the host wait for the device; each pass ends with a look

    def kept(self, old: Tensor, new: Tensor) -> Tensor:
        return old.copy_(new) if old.shape == new.shape else new

    def repeating(self, update: Callable[..., bool], stream: TensorStream) -> Callable[..., bool]:
        """Launching an update's kernels takes longer than running them, so CUDA replays a graph."""
        rate = torch.zeros((), device=self.device, dtype=torch.float32)
        graphs: dict[Any, Any] = {}

        def repeated(batch: Tensor, value: float) -> bool:
            rate.fill_(value)
            if self.device.type != "cuda" or batch.shape not in graphs:
                graphs[batch.shape] = None  # the first update of a size sets up what it needs
                return update(batch, rate)
            if graphs[batch.shape] is None:
                slot = torch.empty_like(batch)
                graphs[batch.shape] = slot, _recorded(lambda: update(slot, rate), stream)
            slot, graph = graphs[batch.shape]
            slot.copy_(batch)
            graph.replay()
            return True

        return repeated

    @contextmanager
    def working(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            if not any(words in str(error) for words in ("out of memory", "allocate memory")):
                raise
            raise MemoryError(
                f"The device {self.device} ran out of memory. It holds all of X and four copies of "
                "the weights. Use fewer units or smaller batches, or partial_fit on parts of X."
            ) from None


def _recorded(work: Callable[[], object], stream: TensorStream) -> Any:
    """The graph's products round their factors to ten bits, which is far below sampling noise."""
    graph, matmul = torch.cuda.CUDAGraph(), torch.backends.cuda.matmul
    graph.register_generator_state(stream.generator)
    precision, matmul.fp32_precision = matmul.fp32_precision, "tf32"
    try:
        with torch.cuda.device(stream.device), torch.cuda.graph(graph, stream=torch.cuda.Stream()):
            work()
    finally:
        matmul.fp32_precision = precision
    torch.cuda.synchronize(stream.device)  # recording rewinds the generator, on another queue
    return graph


@cache
def tensors_on(name: str) -> Tensors:
    """Return the operations on a device, or say why it cannot be used."""
    try:
        device = torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(
            f"device is {name!r}, which PyTorch cannot use here: {str(error).splitlines()[0]}. "
            "Choose 'cuda' for an NVIDIA GPU, 'mps' for Apple's, 'cpu', or None for Numba."
        ) from None
    return Tensors(device) if str(device) == name else tensors_on(str(device))
