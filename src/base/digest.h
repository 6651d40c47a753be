/* The hashes that GIMPS's formats and our cache use, each of several parts in a row. */
#pragma once

#include "base/files.h"

enum { MD5_BYTES = 16, SHA3_BYTES = 32 };

void digest_md5(const bytes_view *parts, size_t count, uint8_t digest[MD5_BYTES]);
void digest_sha3(const bytes_view *parts, size_t count, uint8_t digest[SHA3_BYTES]);
