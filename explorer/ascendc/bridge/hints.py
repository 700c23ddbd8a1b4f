"""Each sentence of the simulator that speaks Python, and the one that says the same in C++."""

from explorer.messages import tr_noop

ROOM_IN_ELEMENTS = tr_noop(
    "At most {count:,} {type} element fits here in usable {buffer}. Use a smaller tile, or "
    "free a tensor first."
)
IN_CPP = {
    tr_noop("Call set_atomic_none() after the last store that is meant to be atomic."): tr_noop(
        "Call SetAtomicNone() after the last store that is meant to be atomic."
    ),
    tr_noop("Place {tensor} at a multiple of {boundary}, or leave the address to alloc."): tr_noop(
        "Place {tensor} at a multiple of {boundary}, or leave the address to InitBuffer."
    ),
    tr_noop("Place it at {below:,} or {above:,}, or leave the address to alloc."): tr_noop(
        "Place it at {below:,} or {above:,}. LocalMemAllocator rounds nothing up, but "
        "InitBuffer does."
    ),
    tr_noop("Allocate it with address={address}."): tr_noop(
        "Give its LocalTensor the address {address}."
    ),
    ROOM_IN_ELEMENTS: tr_noop(
        "At most {nbytes:,} bytes fit here in usable {buffer}. Use a smaller tile, or fewer "
        "buffers."
    ),
    tr_noop(
        "Free or shrink an earlier tensor: no usable {buffer} is left at this address."
    ): tr_noop("Use smaller tiles, or fewer buffers: no usable {buffer} is left at this address."),
    tr_noop("Brcb only moves bits, so .view('{type}') on both operands works."): tr_noop(
        "Brcb only moves bits, so ReinterpretCast<{type}_t>() on both operands works."
    ),
    tr_noop("NumPy's default types have 64 bits: convert with astype."): tr_noop(
        "Use a type of 16 or 32 bits."
    ),
    tr_noop("Allocate them with one type, or reinterpret the bytes with tensor.view()."): tr_noop(
        "Give them one type, with Cast or with ReinterpretCast."
    ),
    tr_noop("Allocate its operands in UB, and move data in and out with data_copy."): tr_noop(
        "Put its operands at VECIN, VECOUT or VECCALC, and move data in and out with DataCopy."
    ),
    tr_noop("Use data_copy, with lengths rounded up to whole blocks."): tr_noop(
        "Use DataCopy, with lengths rounded up to whole blocks."
    ),
    tr_noop('Offsets count bytes. Make them as int32, and pass tensor.view("uint32").'): tr_noop(
        "Offsets count bytes. Make them as int32_t, and pass ReinterpretCast<uint32_t>()."
    ),
    tr_noop("Use data_copy for other paths."): tr_noop("Use DataCopy for other paths."),
    tr_noop("Add repeat= and strides=, or use data_copy."): tr_noop(
        "Give a mask, a repeatTime and CopyRepeatParams, or use DataCopy."
    ),
    tr_noop(
        "Call set_mask_norm() and reset_mask() after the last call that needs counter mode."
    ): tr_noop("Call SetMaskNorm() and ResetMask() after the last call that needs counter mode."),
    tr_noop("To use the mask of set_vector_mask, leave mask= out."): tr_noop(
        "To use the mask of SetVectorMask, make the template argument isSetMask false."
    ),
    tr_noop("Call set_deq_scale(1) first."): tr_noop("Call SetDeqScale(half(1)) first."),
    tr_noop("Counter mode needs a count: pass one, or call set_vector_mask(count)."): tr_noop(
        "Counter mode needs a count: pass one, or call SetVectorMask<T, MaskMode::COUNTER>(count)."
    ),
    tr_noop(
        "If {mask:,} counts elements, pass it as count=, or call set_mask_count() first."
    ): tr_noop(
        "If {mask:,} counts elements, use the overload that takes only a count, or call "
        "SetMaskCount() first."
    ),
    tr_noop(
        "Modes that start with V read words from FBuffer; others that scale take deq_scalar."
    ): tr_noop(
        "Modes that start with V read words from FBuffer; others that scale take deqScalar."
    ),
    tr_noop("Transpose it with load_data_with_transpose."): tr_noop(
        "Transpose it with LoadDataWithTranspose."
    ),
    tr_noop(
        "Call set_flag first, with the same pipes in the same order, and the same id."
    ): tr_noop("Call SetFlag first, with the same HardEvent and the same id."),
    tr_noop('Put set_flag("{event}") and wait_flag("{event}") between them.'): tr_noop(
        "Put SetFlag<HardEvent::{event}>(id) and WaitFlag<HardEvent::{event}>(id) between them."
    ),
    tr_noop('Put pipe_barrier("{pipe}") between them.'): tr_noop(
        "Put PipeBarrier<PIPE_{pipe}>() between them."
    ),
    tr_noop("Wait for it in between, or use another id."): tr_noop(
        "Wait for it in between, or use another id. Queues use these ids too, so take it from "
        "TPipe's AllocEventID. FetchEventID gives the same id each time, until something takes it."
    ),
    tr_noop("Pair every set_flag with a wait_flag, and every enqueue with a dequeue."): tr_noop(
        "Pair every SetFlag with a WaitFlag, and every EnQue with a DeQue."
    ),
}
