/* The folders of jobs: their sizes, and the work in them that nothing needs. */
#pragma once

#include "work/settings.h"

bool job_folders_bytes(uint64_t *total, failure *why);

typedef enum {
    WORK_NEEDLESS,   /* finished, superseded or named by the user; removed, if that was asked */
    WORK_UNFINISHED, /* it goes only if the user names it */
    WORK_IN_USE,     /* it stays even then */
    WORK_KEPT,       /* files that are not a job's to remove */
} work_state;

/* The files of one kind of job in one folder; or with no kind, what else that folder has. */
typedef struct {
    modulus modulus;
    const job_kind *kind;
    uint64_t bytes; /* with its proof points, wherever they are */
    work_state state;
    const char *reason;
} stored_work;

typedef struct {
    const uint32_t *named; /* the exponents to look at, whatever their state */
    size_t named_count;
    bool names_plus_one; /* 0 for all the work that no queue has a line for */
    bool removes;
    void (*tell)(void *context, const stored_work *work);
    void *context;
} cleaning;

bool job_folders_clean(const cleaning *order, const work_settings *settings, failure *why);
