"""The yardsticks for a split: what a skilled Python user would write.

    python baseline.py TABLE.npy TRAIN SECONDS

TABLE.npy holds losses by item and candidate. Each split picks the candidate with the least
loss on TRAIN random items and scores it on the rest. Prints the CPU microseconds per split on
one thread, and the mean test error, for each yardstick. Loading and compiling are not timed.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"
for pinned in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(pinned, None)  # let OpenBLAS choose its fastest kernel

import numba  # noqa: E402
import numpy as np  # noqa: E402
from numba.extending import intrinsic  # noqa: E402

Batch = Callable[[], tuple[int, float]]  # runs some splits: their number and summed test loss


def matrix_product(losses: np.ndarray, train: int) -> Batch:
    """Multiply a batch of 0/1 masks by the table, in float32."""
    table = np.ascontiguousarray(losses, dtype=np.float32)
    totals = table.sum(axis=0, dtype=np.float64)
    size = int(np.clip(4e6 // max(table.shape), 64, 2048))
    rng = np.random.default_rng(1)

    def batch() -> tuple[int, float]:
        keys = rng.random((size, len(table)), dtype=np.float32)
        last = np.partition(keys, train - 1, axis=1)[:, [train - 1]]
        seen = (keys <= last).astype(np.float32) @ table
        best = seen.argmin(axis=1)
        return size, float(totals[best].sum() - seen[np.arange(size), best].sum())

    return batch


@intrinsic
def ones_in(_typing: Any, _word: Any) -> Any:
    """Count the set bits of a word with the processor's own instruction."""
    return numba.int64(numba.uint64), lambda _context, ir, _signature, args: ir.ctpop(args[0])


@numba.njit
def count_splits(columns: np.ndarray, totals: np.ndarray, deck: np.ndarray, train: int, splits: int) -> int:
    """Shuffle a mask together, then count each packed column against it."""
    mask = np.zeros(columns.shape[1], np.uint64)
    test_loss = 0
    for _ in range(splits):
        mask[:] = 0
        for i in range(train):
            j = i + int(np.random.random() * (len(deck) - i))
            item = deck[j]
            deck[j], deck[i] = deck[i], item
            mask[item >> 6] |= np.uint64(1) << np.uint64(item & 63)
        least, best = len(deck) + 1, 0
        for candidate in range(len(columns)):
            seen = 0
            for word in range(len(mask)):
                seen += ones_in(columns[candidate, word] & mask[word])  # type: ignore[call-arg]
            if seen < least:
                least, best = seen, candidate
        test_loss += totals[best] - least
    return test_loss


def packed_bits(losses: np.ndarray, train: int) -> Batch:
    """Run compiled population counts over bit-packed columns."""
    packed = np.packbits(losses.T.astype(bool), axis=1, bitorder="little")
    columns = np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8)))).view(np.uint64)
    totals, deck = losses.sum(axis=0, dtype=np.int64), np.arange(len(losses))
    size = int(np.clip(2e9 // losses.size, 4, 4096))
    return lambda: (size, count_splits(columns, totals, deck, train, size))


def measure(batch: Batch, test: int, seconds: float) -> dict[str, float]:
    """Time batches after a warm-up, and keep the fastest."""
    batch()
    fastest, splits, loss = float("inf"), 0, 0.0
    end = time.process_time() + seconds
    while (start := time.process_time()) < end:
        size, batch_loss = batch()
        fastest = min(fastest, (time.process_time() - start) / size)
        splits, loss = splits + size, loss + batch_loss
    return {"micros": fastest * 1e6, "test_error": loss / splits / test}


def main() -> None:
    """Measure each yardstick that suits the table."""
    losses, train, seconds = np.load(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
    yardsticks = {"numpy": matrix_product}
    if losses.dtype == np.uint8:
        yardsticks["numba"] = packed_bits
    test = len(losses) - train
    print(json.dumps({name: measure(make(losses, train), test, seconds) for name, make in yardsticks.items()}))


if __name__ == "__main__":
    main()
