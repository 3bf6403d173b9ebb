cdef extern from "kernels/curvelets/plan.hpp" namespace "imkern" nogil:
    cppclass CurveletSettings:
        Index rows, columns
        int scales, angles
        bint finest_wavelets, single_precision, complex_images

    struct CurveletBlock:
        int scale
        Index rows, columns, start
        double angle, noise_level

    cppclass NativePlan "imkern::curvelets::Plan":
        NativePlan(cpp.Context&, CurveletSettings) except +
        const vector[CurveletBlock]& blocks()
        void forward(cpp.Context&, View, View) except +
        void inverse(cpp.Context&, View, View) except +


@cython.final
@cython.auto_pickle(False)
cdef class CurveletPlan:
    """Owns a native plan. `dtype` is NumPy's letter for that of the images."""

    cdef NativePlan* plan

    def __cinit__(self, shape, int scales, int angles, str finest, str dtype):
        call = Call(1)
        cdef CurveletSettings settings
        settings.rows, settings.columns = shape
        settings.scales, settings.angles = scales, angles
        settings.finest_wavelets = finest == "wavelets"
        settings.single_precision = dtype in "fF"
        settings.complex_images = dtype in "FD"
        with nogil:
            self.plan = new NativePlan(call.context[0], settings)

    def __dealloc__(self):
        del self.plan

    def blocks(self):
        return self.plan.blocks()

    def forward(self, image, coefficients, int workers):
        call = Call(workers)
        cdef View image_ = call.read(image)
        cdef View coefficients_ = call.write(coefficients)
        with nogil:
            self.plan.forward(call.context[0], image_, coefficients_)

    def inverse(self, coefficients, image, int workers):
        call = Call(workers)
        cdef View coefficients_ = call.read(coefficients)
        cdef View image_ = call.write(image)
        with nogil:
            self.plan.inverse(call.context[0], coefficients_, image_)
