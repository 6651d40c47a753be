#include "base/digest.h"

#include <nettle/md5.h>
#include <nettle/sha3.h>
#include <nettle/version.h>

/* Before version 4, Nettle's digest functions took a length. */
#if NETTLE_VERSION_MAJOR < 4
#define OUTPUT(size, digest) size, digest
#else
#define OUTPUT(size, digest) digest
#endif

void digest_md5(const bytes_view *parts, size_t count, uint8_t digest[MD5_BYTES]) {
    struct md5_ctx hash;
    md5_init(&hash);
    for (size_t i = 0; i < count; i++) md5_update(&hash, parts[i].size, parts[i].data);
    md5_digest(&hash, OUTPUT(MD5_BYTES, digest));
}

void digest_sha3(const bytes_view *parts, size_t count, uint8_t digest[SHA3_BYTES]) {
    struct sha3_256_ctx hash;
    sha3_256_init(&hash);
    for (size_t i = 0; i < count; i++) sha3_256_update(&hash, parts[i].size, parts[i].data);
    sha3_256_digest(&hash, OUTPUT(SHA3_BYTES, digest));
}
