/* Confines a worker, which runs CPython's parser and our passes on whatever anyone sends. */
#ifndef SERVICE_SANDBOX_H
#define SERVICE_SANDBOX_H
#include <stdbool.h>
#include <stddef.h>

/* From here on the process can use its open descriptors and up to `address_space` bytes, and no
 * more: no file, no socket, no other process and no new executable memory. */
bool sandbox_close(size_t address_space);
#endif
