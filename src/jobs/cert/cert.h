/* Certifying another's proof: a given number of squarings of a value that the server sends. */
#pragma once

#include "job/job.h"

extern const job_kind CERT_JOB;
extern const sequence CERT_SEQUENCE;
