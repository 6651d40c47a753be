/* Certifying another's proof: a given number of squarings of a value that the server sends. */
#ifndef CLLUCAS_JOBS_CERT_CERT_H
#define CLLUCAS_JOBS_CERT_CERT_H

#include "job/job.h"

extern const job_kind CERT_JOB;
extern const sequence CERT_SEQUENCE;

#endif
