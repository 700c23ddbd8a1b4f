"""A core's cube instructions. `data_copy` fills L1, Bias and FBuffer for them."""

from collections.abc import Sequence

from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, switch
from explorer.instructions.cube import fixpipe, load, mmad
from explorer.machine.unit import Unit


class CubeUnit(Unit):
    def load_data(self, dst: Tensor, src: Tensor, params: Sequence[int]) -> None:
        """LoadData: fractals of 512 bytes into L0A or L0B, or MX scales into the Scale pair.

        `params` is one of AscendC's structs:

            (startIndex, repeatTimes, srcStride, sid, dstGap, ifTranspose, addrMode)
            (mStartPosition, kStartPosition, mStep, kStep, srcStride, dstStride, ifTranspose, sid)
            (xStartPosition, yStartPosition, xStep, yStep, srcStride, dstStride)  # MX scales
        """
        self._own(dst=dst, src=src)
        self._run(load.load_data(self.arch, dst, src, params))

    def load_data_with_transpose(self, dst: Tensor, src: Tensor, params: Sequence[int]) -> None:
        """Transpose squares of 32×32 8-bit or 16×16 16-bit elements on their way in.

        `params` is (startIndex, repeatTimes, srcStride, dstGap, dstFracGap). The first and the
        third count squares, and the gaps count fractals.
        """
        self._own(dst=dst, src=src)
        self._run(load.load_data_with_transpose(self.arch, dst, src, params))

    def mmad(
        self,
        dst: Tensor,
        fm: Tensor,
        filter: Tensor,  # noqa: A002 (AscendC's name)
        params: Sequence[int],
        *,
        bias: Tensor | None = None,
        init: bool = True,
        scales: tuple[Tensor, Tensor] | None = None,
    ) -> None:
        """dst = fm @ filter, for `params` of (m, n, k).

        The sum starts from 0, from a `bias` row or, with `init=False`, from the old dst. With
        `scales` in ScaleLeft and ScaleRight, it is MmadMx.
        """
        tensors = {"dst": dst, "fm": fm, "filter": filter}
        if scales is not None:
            if not isinstance(scales, tuple | list) or len(scales) != 2:
                raise ExplorerError(
                    "scales must be two tensors: one in ScaleLeft, one in ScaleRight."
                )
            tensors |= {"fmScale": scales[0], "filterScale": scales[1]}
        if bias is not None:
            tensors["bias"] = bias
        self._own(**tensors)
        self._run(mmad.mmad(self.arch, tensors, params, switch("init", init)))

    def fixpipe(
        self,
        dst: Tensor,
        src: Tensor,
        params: Sequence[int],
        quant_pre: str = "NoQuant",
        *,
        deq_scalar: int | None = None,
        words: Tensor | None = None,
        relu: bool = False,
    ) -> None:
        """Send accumulators out of L0C, row by row. `params` is (nSize, mSize, srcStride,
        dstStride): srcStride is the rows of src rounded up to 16, and dstStride is in elements.

        A `quant_pre` such as "REQ8" takes one word in `deq_scalar`, and one such as "VREQ8" a word
        for each column in `words`, in FBuffer. `ex.fixpipe_word` makes them.
        """
        tensors = {"dst": dst, "src": src} | ({} if words is None else {"words": words})
        self._own(**tensors)
        relu = switch("relu", relu)
        self._run(fixpipe.fixpipe(self.arch, tensors, params, quant_pre, deq_scalar, relu))
