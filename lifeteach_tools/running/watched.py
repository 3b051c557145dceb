"""Lists and arrays that report each read and write, by indexing, slices, loops and arithmetic.

NumPy offers no way to see `np.array(board)`. So a watched run only ever explains a result:
verdicts come from runs on ordinary lists and arrays.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np

from lifeteach_tools.running.values import copied

Index = tuple[int, ...]
Snapshot = np.ndarray | list[Any]  # a list's rows are lists, even if they were arrays
Action = Literal["read", "write"]
Report = Callable[["Storage", Action, list[Index]], None]


def snapshot(array: Iterable[object]) -> Snapshot:
    """Copy a sequence or an array as it is now, without that counting as a read."""
    if isinstance(array, np.ndarray):
        return np.array(array, order="C")
    rows = copied(array if isinstance(array, list) else list(array), levels=2)
    return [row.tolist() if type(row) is np.ndarray else row for row in rows]


def entries(array: Snapshot) -> dict[Index, Any]:
    """Return each entry of a snapshot, by its index."""
    rows = array.tolist() if isinstance(array, np.ndarray) else array
    if all(isinstance(row, list) for row in rows):
        return {(i, j): entry for i, row in enumerate(rows) for j, entry in enumerate(row)}
    return {(k,): entry for k, entry in enumerate(rows)}


def differences(before: Snapshot, after: Snapshot) -> list[Index]:
    """List the entries of one snapshot that an earlier one lacked, or had otherwise."""
    if isinstance(after, np.ndarray):
        if np.shape(before) == after.shape:
            return [tuple(index) for index in np.argwhere(before != after).tolist()]
    elif before == after[:-1] and not isinstance(after[-1], list):
        return [(len(before),)]  # one `append`, as a runaway loop may do very often
    old = entries(before)
    return [index for index, new in entries(after).items() if index not in old or old[index] != new]


class Storage:
    """One list or array, under whatever names, and all that it has held."""

    def __init__(self, live: Any, report: Report, given: Any = None) -> None:
        self.live = live  # the student's own list or array, as it is now
        self.report = report
        self.given = given  # for an argument, or a whole copy of one: the argument at the call
        self.written: dict[Index, int] = {}  # the moment of each entry's first write
        self.times: list[int] = []  # the moment of each snapshot
        self.states: list[Any] = []

    def at(self, moment: int) -> Any:
        """Return the snapshot of what it held at a moment."""
        return self.states[max(bisect_right(self.times, moment) - 1, 0)]

    def written_before(self, moment: int) -> list[Index]:
        return sorted(index for index, when in self.written.items() if when < moment)

    def is_unchanged(self) -> bool:
        """Say whether the last snapshot still serves."""
        if isinstance(self.live, np.ndarray):
            return bool(self.live.tobytes() == self.states[-1].tobytes())
        try:
            return bool(snapshot(self.live) == self.states[-1])
        except ValueError:  # it holds arrays more deeply, and those cannot be compared
            return True

    def has_changed(self, index: Index) -> bool:
        """Say whether an entry of an argument, or of its copy, is not what it was at the call."""
        if self.given is None or index not in self.written:
            return False
        then = self.given
        now = self.live
        try:
            for k in index:
                then = then[k]
                now = list.__getitem__(now, k) if isinstance(now, list) else now[k]  # no report
            return bool(then != now)
        except (IndexError, TypeError, ValueError):  # the list has changed shape
            return False

    def is_all_shown_by(self, view: object) -> bool:
        """Say whether a view shows every entry in its place, as `board[:]` does."""
        if isinstance(view, np.ndarray):
            return bool(self.live.shape == view.shape and self.live.strides == view.strides)
        return self.live is view

    @cached_property
    def numbers(self) -> np.ndarray:
        """A number for each entry of an array, counting along its rows."""
        return np.arange(self.live.size)


def watch(array: Snapshot, report: Report, depth: int = 2) -> tuple[Snapshot, Storage]:
    """Return a watched view of an array, or a watched copy of a list, to `depth` levels."""
    watched: WatchedArray | WatchedList
    if isinstance(array, np.ndarray):
        watched = array.view(WatchedArray)
        watched.storage = Storage(np.asarray(array), report)
    else:
        # Rows that were one list must still be one.
        rows = {id(row): WatchedList(row) for row in array if type(row) is list and depth > 1}
        watched = WatchedList(rows.get(id(entry), entry) for entry in array)
        watched.storage = Storage(watched, report)
    return watched, watched.storage


class WatchedList(list[object]):
    """A list that reports to its storage. A row reports to that of the list that holds it."""

    storage: Storage | None = None
    row: Index = ()  # where it was last found, if it is one row of a list of lists

    def note(self, action: Action, key: int | slice) -> None:
        """Report the use of `self[key]`."""
        places = range(len(self))[key]
        if self.storage:
            columns = places if isinstance(places, range) else [places]
            self.storage.report(self.storage, action, [(*self.row, k) for k in columns])

    def __getitem__(self, key: Any) -> Any:
        result = super().__getitem__(key)
        if isinstance(result, WatchedList) and not self.row:  # nothing has been read yet
            if not result.storage or result.storage is self.storage:
                result.storage = self.storage
                result.row = (range(len(self))[key],)
        else:
            self.note("read", key)
        return result

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, value)
        self.note("write", key)

    def __iter__(self) -> Iterator[object]:
        k = 0
        while k < len(self):  # as for any list, the length may change meanwhile
            yield self[k]
            k += 1

    def __reduce_ex__(self, _: object) -> tuple[object, ...]:  # a copy is an ordinary list
        return list, (list(self),)


WatchedList.__name__ = "list"  # as error messages should call it


def plain(value: Any, action: Action = "read") -> Any:
    """Report the use of every watched array in `value`, and return it as ordinary arrays."""
    if type(value) in (list, tuple):
        return type(value)(plain(part, action) for part in value)
    if isinstance(value, WatchedArray):
        value.note(action)
        return value.view(np.ndarray)
    return value


class WatchedArray(np.ndarray):
    """An array that reports to its storage, as its views do. NumPy calls these methods."""

    storage: Storage | None = None

    def __array_finalize__(self, parent: object) -> None:
        if not isinstance(parent, WatchedArray) or not (storage := parent.storage):
            return
        cells = self.view(np.ndarray)
        if np.may_share_memory(cells, storage.live):
            self.storage = storage
        else:  # a copy has been taken
            parent.note("read")
            alike = cells.shape == storage.live.shape and cells.dtype == storage.live.dtype
            if alike and cells.flags.c_contiguous:
                self.storage = Storage(cells, storage.report, storage.given)

    def note(self, action: Action, key: Any = ...) -> None:
        """Report the use of `self[key]`, in the indices of the whole array."""
        if not self.storage or not self.size or self.itemsize != self.storage.live.itemsize:
            return
        # Lay this view's strides over the entries' numbers, to find which of them it shows.
        whole = self.storage.live
        numbers = self.storage.numbers
        start, *strides = (
            distance // self.itemsize * numbers.itemsize
            for distance in (self.ctypes.data - whole.ctypes.data, *self.strides)
        )
        shown = np.ndarray(self.shape, numbers.dtype, numbers, start, strides)[key].ravel().tolist()
        indices = [divmod(k, whole.shape[1]) if whole.ndim == 2 else (k,) for k in shown]
        self.storage.report(self.storage, action, indices)

    def __getitem__(self, key: Any) -> Any:
        key = plain(key)
        result = self.view(np.ndarray)[key]
        if isinstance(result, np.ndarray) and np.may_share_memory(result, self.view(np.ndarray)):
            return super().__getitem__(key)  # a view: nothing has been read yet
        self.note("read", key)
        return result

    def __setitem__(self, key: Any, value: object) -> None:
        key = plain(key)
        self.view(np.ndarray)[key] = plain(value)
        self.note("write", key)

    def __iter__(self) -> Iterator[Any]:
        return (self[k] for k in range(len(self)))

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: object, **options: Any
    ) -> object:
        out = options.pop("out", ())
        if out:
            options["out"] = tuple(np.asarray(array) for array in out)
        result = getattr(ufunc, method)(*plain(inputs), **options)
        plain(out, "write")
        return out[0] if out else result

    def __array_function__(
        self, function: Callable[..., object], types: object, args: Any, options: Mapping[str, Any]
    ) -> object:
        if function is np.copy:
            return args[0].copy()
        if function is np.copyto:
            function(np.asarray(args[0]), *plain(args[1:]), **options)
            plain(args[0], "write")
            return None
        if function.__name__.endswith(("_like", "shape", "memory")):  # these look at no cell
            unwatched = [np.asarray(a) if isinstance(a, WatchedArray) else a for a in args]
            return function(*unwatched, **options)
        return function(*plain(args), **options)

    def fill(self, value: object) -> None:
        self[...] = value

    def tolist(self) -> Any:
        return plain(self).tolist()

    def __repr__(self) -> str:  # printing for debugging is not reading
        return repr(self.view(np.ndarray))

    def __str__(self) -> str:
        return str(self.view(np.ndarray))
