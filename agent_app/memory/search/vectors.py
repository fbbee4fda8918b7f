"""Vector arithmetic. Importing this loads numpy, so only code that has an embedding model does."""

from collections.abc import Sequence

import numpy as np


def pack(vector: Sequence[float]) -> tuple[bytes, bytes]:
    """The vector's signs, and the vector at a byte for each dimension. Cosines do not depend on its scale."""
    values = np.nan_to_num(np.asarray(vector, dtype=np.float64), posinf=0, neginf=0)
    scaled = np.rint(values * (127 / (np.abs(values).max(initial=0) or 1)))
    signs = np.maximum(np.packbits(values > 0), 1)  # SQLite joins them as text, which a zero byte may cut short.
    return signs.tobytes(), scaled.astype(np.int8).tobytes()


def closest_by_signs(query: bytes, signs: bytes, count: int) -> list[int]:
    """`signs` are many, end to end. The positions of those with the fewest bits changed, a rough guide to the angle."""
    matrix = np.frombuffer(signs, dtype=np.uint8).reshape(-1, len(query))
    distances = np.bitwise_count(matrix ^ np.frombuffer(query, dtype=np.uint8)).sum(axis=1, dtype=np.uint16)
    return np.argsort(distances, kind="stable")[:count].tolist()


def cosines(query: bytes, vectors: Sequence[bytes]) -> list[float]:
    matrix = np.frombuffer(b"".join([query, *vectors]), dtype=np.int8).reshape(-1, len(query)).astype(np.float32)
    matrix /= np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1)
    return np.einsum("ij,j->i", matrix[1:], matrix[0]).tolist()  # Unlike `@`, it starts no pool of threads.
