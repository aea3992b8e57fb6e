# The entry points that GraphScope's PIE frame calls by name. The whole query runs inside PEval.

cdef extern from "graft/frame.h":
    cppclass graft_Fragment "python_grape::Fragment":
        pass
    cppclass graft_Context "python_grape::Context<_VD_TYPE, _MD_TYPE>":
        pass
    void graft_enter "graft::enter"(graft_Fragment&, graft_Context&, graft.FragmentFunction,
                                    graft.FragmentFunction)


cdef public void Init(graft_Fragment& fragment, graft_Context& context) noexcept:
    pass


cdef public void PEval(graft_Fragment& fragment, graft_Context& context) noexcept:
    graft_enter(fragment, context, start_query, end_query)


cdef public void IncEval(graft_Fragment& fragment, graft_Context& context) noexcept:
    pass
