# What every binding shares: the table in use, and the arrays and threads of one call.

cimport cython
cimport interface as cpp
from cpython.buffer cimport PyBUF_RECORDS, PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from cpython.pythread cimport PyThread_get_thread_ident
from interface cimport DType, Index, View
from libc.stdlib cimport getenv
from libc.string cimport strchr, strlen
from libcpp.forward_list cimport forward_list
from libcpp.vector cimport vector

import os
import threading

cdef extern from *:
    const bint FREE_THREADED "CYTHON_COMPILING_IN_CPYTHON_FREETHREADING"

cdef cpp.Kernels** tables = <cpp.Kernels**>cpp.supported_kernels()
cpp.active_kernels()  # so that a bad IMKERN_ISA fails the import


def supported_isas():
    """The instruction sets that this processor can run, slowest first."""
    names = []
    while tables[len(names)] != NULL:
        names.append(tables[len(names)].isa.decode())
    return names


def isa():
    cdef const cpp.Kernels* table = &cpp.active_kernels()
    return table.isa.decode()


def use_isa(name):
    cpp.use_kernels(tables[<int>supported_isas().index(name)][0])


def environment(const char* name):
    """A variable's value, or "". For one that is unset, os.environ takes a microsecond."""
    if FREE_THREADED:  # only the GIL keeps another thread from moving what getenv reads
        return os.environ.get(name.decode(), "").strip()
    cdef const char* value = getenv(name)
    return value.decode("utf-8", "replace").strip() if value else ""


# Python handles signals on its main thread alone, and in a child that is the thread which forked.
cdef unsigned long main_thread = threading.main_thread().ident


def _become_the_main_thread():
    global main_thread
    main_thread = PyThread_get_thread_ident()


if hasattr(os, "register_at_fork"):  # Windows can't fork
    os.register_at_fork(after_in_child=_become_the_main_thread)


cdef int check_signals() except -1 with gil:
    # An exception from a handler stays set, and is raised once the kernel has unwound.
    return PyErr_CheckSignals()


cdef DType dtype_of(const Py_buffer* buffer) except *:
    cdef char code = buffer.format[strlen(buffer.format) - 1]
    cdef Py_ssize_t size = buffer.itemsize
    if code == b"?":
        return DType.Bool
    if strchr(b"fd", code):
        return DType.F32 if size == 4 else DType.F64
    if strchr(b"BHILQ", code):
        return DType.U8 if size == 1 else DType.U16 if size == 2 else DType.U32 if size == 4 else DType.U64
    if strchr(b"bhilq", code):
        return DType.I8 if size == 1 else DType.I16 if size == 2 else DType.I32 if size == 4 else DType.I64
    raise TypeError(f"no kernel reads the buffer format {buffer.format.decode()}")


cdef Py_buffer no_buffer  # all zeros, which is safe to release


@cython.final
@cython.internal
@cython.freelist(4)
cdef class Call:
    """Holds a call's context, and the arrays that it has borrowed, for as long as it lives."""

    cdef cpp.Context* context
    cdef forward_list[Py_buffer] buffers

    def __cinit__(self, int workers):
        cdef cpp.Poll poll = NULL
        if <unsigned long>PyThread_get_thread_ident() == main_thread:
            poll = check_signals
        self.context = new cpp.Context(workers, poll)

    def __dealloc__(self):
        while not self.buffers.empty():
            PyBuffer_Release(&self.buffers.front())
            self.buffers.pop_front()
        del self.context

    cdef View read(self, array) except *:
        return self.borrow(array, PyBUF_RECORDS_RO)

    cdef View write(self, array) except *:
        return self.borrow(array, PyBUF_RECORDS)

    cdef View borrow(self, array, int flags) except *:
        if array is None:
            return View(NULL, DType.U8, 0, NULL, NULL)
        self.buffers.push_front(no_buffer)
        cdef Py_buffer* buffer = &self.buffers.front()
        PyObject_GetBuffer(array, buffer, flags)
        return View(buffer.buf, dtype_of(buffer), buffer.ndim, buffer.shape, buffer.strides)
