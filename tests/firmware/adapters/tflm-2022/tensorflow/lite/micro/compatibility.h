/* A stand-in for TFLM's header. */
#ifndef TF_LITE_REMOVE_VIRTUAL_DELETE
#define TF_LITE_REMOVE_VIRTUAL_DELETE                                                              \
    void operator delete(void * /* object */) {}
#endif
