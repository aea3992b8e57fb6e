/* Bodies that arrive compressed. zlib, not libarchive's filter, which skips the checksum. */
#ifndef SERVICE_GZIP_H
#define SERVICE_GZIP_H
#include "service/upload.h"

/* No JSON, Python or multipart body starts as gzip does, so this needs no header. */
bool gzip_starts(const Upload *upload);
/* Replaces the upload by what it unpacks to, within the same limit and budget. */
bool gzip_unpack(UploadBudget *budget, Upload *upload, Problem *problem);
#endif
