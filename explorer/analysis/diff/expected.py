"""What an output should hold: an array, a .npy file, raw bytes or DumpTensor's text."""

from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.diff.dump_text import Dump, dumps_in
from explorer.engine.dtypes import DTYPES, Array, DType, as_elements, least_nbytes
from explorer.engine.limits import check_gm_size
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError
from explorer.files import is_file_name, text_of
from explorer.messages import sentences, tr
from explorer.paths import as_path, unreadable
from explorer.text import counted, listed

MAX_LOG_BYTES = 2**27
DUMP_ERROR = 5.000001e-7  # DumpTensor prints six decimals
_TEXT_SUFFIXES = (".txt", ".log", ".csv")
_NPY, _ZIP = b"\x93NUMPY", b"PK\3\4"
_DUMP_HEADINGS = (b"DumpTensor:", "DumpTensor:".encode("utf-16-le"))
_COMMON_TYPES = ("float32", "float16", "bfloat16", "int32", "int16", "int8", "float64", "int64")
_SAMPLE = 4096


class Expected(NamedTuple):
    values: Array
    error: float = 0  # how far a value may be from the number that stands for it
    notes: tuple[str, ...] = ()


def read_expected(source: Any, tensor: Tensor, desc: int | None) -> Expected:
    """As many values as the tensor has, or an error that says why not."""
    if isinstance(source, bytes | bytearray):
        return _from_bytes(bytes(source), "", tr("expected"), tensor, desc)
    if is_file_name(source):
        return _from_file(as_path(source, "golden.bin"), tensor, desc)
    if isinstance(source, str):
        return _from_log(source, tr("The text"), tensor, desc)
    check_gm_size("expected", least_nbytes(source, None))
    values = source.astype(np.uint8) if getattr(source, "dtype", None) == np.bool_ else source
    return Expected(_shaped(as_elements("expected", values), tr("expected"), tensor))


def _from_file(path: Path, tensor: Tensor, desc: int | None) -> Expected:
    label = repr(str(path))
    try:
        check_gm_size(label, path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from None
    return _from_bytes(data, path.suffix.lower(), label, tensor, desc)


def _from_bytes(data: bytes, suffix: str, label: str, tensor: Tensor, desc: int | None) -> Expected:
    if not data and tensor.size:
        raise ExplorerError(tr("{file} is empty.", file=label))
    if data.startswith(_NPY) or suffix == ".npy":
        return _from_npy(data, label, tensor)
    if data.startswith(_ZIP) and len(data) != tensor.nbytes:
        raise ExplorerError(
            tr(
                "{file} is an archive, as from numpy.savez or torch.save. Save the one array with "
                "numpy.save.",
                file=label,
            )
        )
    if suffix in _TEXT_SUFFIXES or any(heading in data for heading in _DUMP_HEADINGS):
        return _from_log(data, label, tensor, desc)
    return Expected(_raw(data, label, tensor))


def _from_npy(data: bytes, label: str, tensor: Tensor) -> Expected:
    try:
        array: Array = np.lib.format.read_array(BytesIO(data))
    except (ValueError, MemoryError):
        raise ExplorerError(
            tr("{file} is not a whole array of numbers from numpy.save.", file=label)
        ) from None
    notes: tuple[str, ...] = ()
    if _holds_bits_of(array.dtype, tensor.dtype):
        if array.dtype.kind in "iu":
            holes = {"given": array.dtype.name, "type": tensor.dtype.name}
            notes = (tr("The file's {given} values were read as the bits of {type}.", **holes),)
        array = array.astype(array.dtype.newbyteorder("="), copy=False).view(tensor.dtype)
    elif array.dtype.name != tensor.dtype.name:
        advice = tr("Save it with astype, or pass the array itself to compare across types.")
        raise ExplorerError(sentences(_other_type(label, array.dtype, tensor), advice))
    return Expected(_shaped(array.astype(tensor.dtype, copy=False), label, tensor), notes=notes)


def _holds_bits_of(saved: DType, dtype: DType) -> bool:
    """NumPy has no bfloat16 or float8, so they are saved without a name, or viewed as integers."""
    if saved.kind == "b":
        return dtype in (np.uint8, np.int8)
    is_foreign = dtype.name.startswith(("bfloat", "float8"))
    return is_foreign and saved.kind in "Viu" and saved.itemsize == dtype.itemsize


def _other_type(label: str, dtype: DType, tensor: Tensor) -> str:
    return tr(
        "{file} holds {given}, but {name} is {type}.",
        file=label,
        given=dtype.name,
        name=tensor.name,
        type=tensor.dtype.name,
    )


def _shaped(values: Array, label: str, tensor: Tensor) -> Array:
    given, own = ([n for n in shape if n != 1] for shape in (values.shape, tensor.shape))
    is_transposed = given != own and sorted(given) == sorted(own)
    if values.size == tensor.size and not is_transposed:
        return values
    problem = tr(
        "{file} has {amount}, in the shape {given}, but {name} has {size:,}, in the shape {shape}.",
        file=label,
        amount=counted(values.size, "element"),
        given=values.shape,
        name=tensor.name,
        size=tensor.size,
        shape=tensor.shape,
    )
    raise ExplorerError(sentences(problem, tr("Is one transposed?") if is_transposed else ""))


def _raw(data: bytes, label: str, tensor: Tensor) -> Array:
    if len(data) != tensor.nbytes:
        problem = tr(
            "{file} has {actual}, but {name} has {needed}: {amount} of {type}.",
            file=label,
            actual=counted(len(data), "byte"),
            name=tensor.name,
            needed=counted(tensor.nbytes, "byte"),
            amount=counted(tensor.size, "element"),
            type=tensor.dtype.name,
        )
        raise ExplorerError(sentences(problem, _size_cause(len(data), tensor)))
    if cause := _misreading(data, label, tensor):
        raise ExplorerError(cause)
    return np.frombuffer(data, tensor.dtype)


def _size_cause(nbytes: int, tensor: Tensor) -> str:
    if types := [name for name in _COMMON_TYPES if DTYPES[name].itemsize * tensor.size == nbytes]:
        return tr("That is the size of as many elements of {types}.", types=listed(types, "or"))
    row_bytes = tensor.shape[-1] * tensor.dtype.itemsize
    if len(tensor.shape) > 1 and row_bytes and nbytes % row_bytes == 0:
        return tr(
            "It has {given:,} rows, not {rows:,}.",
            given=nbytes // row_bytes,
            rows=tensor.nbytes // row_bytes,
        )
    if nbytes < tensor.nbytes:
        return tr("It may be cut short, or be from a run with another shape.")
    return tr("It may have a header or padding, or be from a run with another shape.")


@np.errstate(all="ignore")
def _misreading(data: bytes, label: str, tensor: Tensor) -> str:
    """Raw bytes name no type and no byte order. But they may match the output only in another."""
    own = tensor.view_in(tensor.memory).reshape(-1)[:_SAMPLE].astype(np.float64)
    item_bytes = tensor.dtype.itemsize
    sample = np.frombuffer(data, f"u{item_bytes}", len(own))

    def share_alike(read: Array) -> float:
        return float(np.isclose(read.astype(np.float64), own, rtol=0.02, atol=0)[own != 0].mean())

    if not own.any() or share_alike(sample.view(tensor.dtype)) > 0.1:
        return ""
    is_varied = len(np.unique(own)) >= 4
    # A few whole numbers may match by chance, as 256 does with 1.
    is_telling = is_varied or tensor.dtype.kind not in "iu"
    if is_telling and share_alike(sample.byteswap().view(tensor.dtype)) >= 0.5:
        return tr(
            "{file} is big-endian: with each element's bytes reversed, it gives the values of "
            "{name}. Raw bytes are read as little-endian. Save it that way, or pass {swapped}.",
            file=label,
            name=tensor.name,
            swapped=f'np.fromfile(path, "u{item_bytes}").byteswap().view("{tensor.dtype.name}")',
        )
    for dtype in (DTYPES[name] for name in _COMMON_TYPES if is_varied):
        if dtype.itemsize == item_bytes and share_alike(sample.view(dtype)) > 0.9:
            evidence = tr("Read as that type, its bytes give the output's values.")
            return sentences(_other_type(label, dtype, tensor), evidence)
    return ""


def _from_log(log: str | bytes, label: str, tensor: Tensor, desc: int | None) -> Expected:
    dumps = _chosen(dumps_in(text_of(log, tr("log"), MAX_LOG_BYTES)), label, desc)
    for dump in dumps:
        if dump.dtype != tensor.dtype:
            raise ExplorerError(_other_type(label, dump.dtype, tensor))
    values = np.concatenate([dump.values() for dump in dumps])
    if values.size != tensor.size:
        raise ExplorerError(_wrong_dump_size(label, dumps, values.size, tensor))
    notes: list[str] = []
    if len(dumps) > 1:
        notes.append(tr("{count:,} dumps were joined in the order of the log.", count=len(dumps)))
    if tensor.dtype.kind in "iu":
        return Expected(values, 0, tuple(notes))
    notes.append(tr("A dump has six decimals, so a smaller difference is not seen."))
    return Expected(values, DUMP_ERROR, tuple(notes))


def _chosen(dumps: list[Dump], label: str, desc: int | None) -> list[Dump]:
    descs = list(dict.fromkeys(dump.desc for dump in dumps))
    if not dumps:
        raise ExplorerError(
            tr(
                "{file} has no line that starts 'DumpTensor: desc='. Other values must be in an "
                "array, a .npy file or a raw .bin file.",
                file=label,
            )
        )
    if (len(descs) > 1) if desc is None else (str(desc) not in descs):
        raise ExplorerError(
            tr(
                "{file} has dumps whose desc is {descs}. Choose one of those as desc.",
                file=label,
                descs=listed(descs[:20], "or"),
            )
        )
    return [dump for dump in dumps if desc is None or dump.desc == str(desc)]


def _wrong_dump_size(label: str, dumps: list[Dump], count: int, tensor: Tensor) -> str:
    problem = tr(
        "{file} has {amount} with desc={desc}, but {name} has {size:,}.",
        file=label,
        amount=counted(count, "value"),
        desc=dumps[0].desc,
        name=tensor.name,
        size=tensor.size,
    )
    if count < tensor.size:
        advice = tr(
            "Dump all of it, or compare a part: trace.tensor({name!r})[:{count}].",
            name=tensor.name,
            count=count,
        )
        return sentences(problem, advice)
    repeated = tr("It is dumped {count:,} times. Keep one, as from one core.", count=len(dumps))
    return sentences(problem, repeated if len(dumps) > 1 else "")
