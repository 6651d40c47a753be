/* The queue's parser and rewriter: known forms, then seeded random files. */
#include "support.h"

#include "base/text.h"
#include "mersenne/exponent.h"
#include "work/queue/queue_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define ID "0123456789ABCDEF0123456789ABCDEF"

static label describe(const char *line) {
    assignment job;
    failure why;
    switch (assignment_parse((bytes_view){line, strlen(line)}, &job, &why)) {
    case LINE_COMMENT: return label_of("comment");
    case LINE_UNUSABLE: return label_of("unusable: %s", why.text);
    default: break;
    }
    const uint64_t *bounds = job.kind == &PMINUS1_JOB ? job.terms : job.prior.terms;
    return label_of("%s %u id=%.4s f=%s n=%u sq=%u owes=%d B=%g,%.0f,%g %g %g", job.kind->name,
                    job.modulus.exponent, job.id, job.factors, job.least_length,
                    job.kind == &CERT_JOB ? assignment_squarings(&job) : 0, job.prior.is_due,
                    (double)bounds[B1_TERM], (double)bounds[B2_TERM], (double)bounds[B2_START_TERM],
                    job.factored_bits, job.tests_saved);
}

static void each_form_is_understood_or_refused_by_name(void **state) {
    static const char *const CASES[][2] = {
        {"Test=" ID ",70100003,75,1", "LL 70100003 id=0123 f= n=0 sq=0 owes=0"},
        {"DoubleCheck=" ID ",70100003,75,0", "LL 70100003 id=0123 f= n=0 sq=0 owes=1"},
        {"Test=70100003", "LL 70100003 id= "},
        {"Test=N/A,70100003", "LL 70100003 id= "},
        {"Test=0,70100003,75,1", "LL 70100003 id= "},
        {"Test=01234567890123456789012345678901,61,75,1", "LL 61 id=0123"},
        {"DoubleCheck=" ID ",FFT2=4M,70100003,75,1", "LL 70100003 id=0123 f= n=4194304"},
        {"Test=70100003,4096K", "LL 70100003 id= f= n=4194304"},
        {"Test=75,4096k,70100003,1," ID " // mine", "LL 70100003 id=0123 f= n=4194304"},
        {" 70100003\t", "LL 70100003"},
        {"test = abcdef0123456789abcdef0123456789 , 9697 ,,", "LL 9697 id=ABCD"},
        {"PRP=" ID ",1,2,130000001,-1,77,0", "PRP 130000001 id=0123 f= n=0 sq=0 owes=0"},
        {"PRP=" ID ",1,2,130000001,-1,77,1.3", "owes=1"},
        {"PRPDC=" ID ",1,2,130000001,-1,77,0,3,1", "PRP 130000001"},
        {"B1=800000,B2=30000000;PRP=" ID ",1,2,130000001,-1,77,0", "PRP 130000001"},
        {"PRP=130000001", "PRP 130000001"},
        {"PRP=1,2,10007,-1", "PRP 10007 id= f= "},
        {"PRP=1,2,10007,-1,99,0", "PRP 10007 id= f= "},
        {"PRP=1,2,10007,-1,99,0,3,5,\"240169\"", "PRP 10007 id= f=240169 "},
        {"PRP=1,2,10007,-1,\"240169\"", "PRP 10007 id= f=240169 "},
        {"PRP=1,2,29,-1,\"233, 1103\"", "PRP 29 id= f=233,1103 "},
        {"Cert=" ID ",1,2,130000001,-1,126954", "Cert 130000001 id=0123 f= n=0 sq=126954"},
        {"Test=1,2,4423,-1", "LL 4423 id= f= n=0 sq=0 owes=0"},
        {"DoubleCheck=" ID ",1,2,4253,-1,70,0", "LL 4253 id=0123 f= n=0 sq=0 owes=1"},
        {"AdvancedTest=3217", "LL 3217"},
        {"Test=2207,60.5,1", "LL 2207 id= f= n=0 sq=0 owes=0"},
        {"PRP=1,2,10007,-1,77.5,0,3,4", "PRP 10007"},
        {BYTE_ORDER_MARK "Test=2207", "LL 2207"},
        {"Test=" NO_BREAK_SPACE "2207" NO_BREAK_SPACE, "LL 2207"},
        {BYTE_ORDER_MARK "# note", "comment"},
        {"Test=127" BYTE_ORDER_MARK "Test=521", "two files were joined"},
        {"Test=1,2,4423,1", "for Mersenne numbers only"},
        {"PRP=1,2,29,-1,\"233,1105\"", "1105 is no factor"},
        {"PRP=1,2,29,-1,\"233,233\"", "one is repeated"},
        {"", "comment"},
        {"  # Test=7", "comment"},
        {"; note", "comment"},
        {"[Worker #1]", "comment"},
        {"Test=9691", "11 divides it"},
        {"Test=4294967311", "out of range"},
        {"Test=2,976,221", "not valid"},
        {"Test=70100003,4194319", "not valid"},
        {"Test=0123456789ABCDEF,9697", "not an id"},
        {"Test=", "is not an exponent"},
        {"Test=9697,\"23\"", "only a PRP"},
        {"PRP=1,2,10007,-1,99,0,3,1,\"240169\"", "residue type 1"},
        {"PRP=1,2,10007,-1,99,0,3,5,240169", "--factors"},
        {"PRP=1,2,10007,-1,240169", "--factors"},
        {"PRP=1,2,10007,-1,70,240169", "--factors"},
        {"PRP=1,2,10007,-1,70,1.2.3", "not valid"},
        {"Pminus1=1,2,569,-1,9,677,20,15854617", "--factors"},
        {"Pminus1=1,2,1103,-1,9,5000,20,2207", "--factors"},
        {"Pminus1=1,2,1103,-1,9,2207", "B=9,2207,0"},
        {"Pminus1=1,2,569,-1,9,677,20,700", "not below B2"},
        {"Pminus1=1,2,569,-1,9,0,20,900", "not below B2"},
        {"B1=5,B1=6;Pfactor=569", "B1 twice"},
        {"B1=5000,B2=10000", "need a ; and a job"},
        {"B1=5;Cert=" ID ",1,2,2207,-1,9", "no P-1"},
        {"Test=FFT2=4M,FFT2=5M,70100003", "second length"},
        {"PFactor=95531", "P-1 95531 id= f= n=0 sq=0 owes=0 B=0,0,0 0 0"},
        {"B1=5000,B2=10000;PFactor=" ID ",95531", "B=5000,10000,0"},
        {"Pfactor=1,2,95531,-1,60", "B=0,0,0 60 0"},
        {"PRP=1,2,10007,-1,\"240171\"", "do not divide"},
        {"PRP=1,2,10007,-1,\"240169", "quoted list"},
        {"PRP=1,2,10007,-1,99,0,5,1", "base 5"},
        {"PRP=1,2,10007,-1,99,0,3,6", "residue type 6"},
        {"PRP=1,2,10007,3", "2^n + 1"},
        {"Cert=" ID ",1,2,2207,-1,0", "squarings"},
        {"Pplus1=" ID ",1,2,1277,-1,1000,20000,1", "no 'Pplus1' work"},
        {"Factor=" ID ",130000001,76,77", "TF 130000001 id=0123"},
        {"Factor=130000001,76", "two numbers of bits"},
        {"Factor=130000001,77,76", "the lesser first"},
        {"ECM2=" ID ",1,2,1087,-1,5e4,0,3,\"10722169\"", "ECM 1087 id=0123 f=10722169"},
        {"ECM=1,2,1200,-1,50000", "ECM 1200"},
        {"ECM2=1,2,1087,-1", "an ECM line goes"},
        {"ECM2=1,2,1087,-1,50000,0,0", "number of curves"},
        {"Pminus1=" ID ",1,2,130000001,-1,800000,30000000,77", "owes=0 B=800000,30000000,0 77 0"},
        {"pminus1=1,2,1087,-1,1e3,1.5M,0,20k,\"10722169\"",
         "f=10722169 n=0 sq=0 owes=0 B=1000,1500000,20000"},
        {"Pminus1=N/A,1,2,1087,-1,1K,0", "B=1000,100000,0"},
        {"Pfactor=" ID ",1,2,130000001,-1,77.5,1.3",
         "P-1 130000001 id=0123 f= n=0 sq=0 owes=0 B=0,0,0 77.5 1.3"},
        {"Pfactor=130000001,77,1", "B=0,0,0 77 1"},
        {"b1 = 5e5 , B2=30M ; Pfactor=1,2,130000001,-1,77,2", "B=500000,30000000,0 77 2"},
        {"B2=30M;Test=70100003,0,75", "owes=1 B=0,30000000,0 75 1.3"},
        {"B1=many;PRP=130000001", "PRP 130000001"},
        {"B1=many;Pfactor=130000001,77,1", "B1 must be"},
        {"B1=5;Pminus1=1,2,1087,-1,1000,0", "its own bounds"},
        {"Pminus1=1,2,1087,-1,1000", "goes 1,2,p,-1,B1,B2"},
        {"Pminus1=1,2,1087,-1,1,0", "from 2 to 1e9"},
        {"Pminus1=1,2,1087,-1,1000.5,0", "whole number"},
        {"Pminus1=1,2,1087,-1,1000,1e13", "up to 1e12"},

        {"Pfactor=1,2,1087,-1,60,1,10722169", "--factors"},
        {"My exponents", "not a job"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_mentions(describe(CASES[i][0]).text, CASES[i][1]);
}

static void write_sloppily(text_builder *out, const char *clean) {
    for (const char *c = clean; *c; c++) {
        const bool is_joint = *c == ',' || *c == '=';
        if (is_joint && random_below(4) == 0) text_add(out, " ");
        text_add(out, "%c", random_below(2) ? tolower(*c) : toupper(*c));
        if (is_joint && random_below(4) == 0) text_add(out, "\t");
    }
}

static void write_noise(text_builder *out) {
    static const char ALPHABET[] = "Test=PRPCert,,,\"\"12-#/;[ K\0\xff";
    text_add(out, "?");
    for (uint32_t size = random_below(50); size > 0; size--)
        text_add(out, "%c", ALPHABET[random_below(sizeof ALPHABET)]);
}

static void removing_every_job_leaves_all_other_bytes(void **state) {
    static const char *const FORMS[] = {"Test=%u", "%u", "DoubleCheck=" ID ",%u,75,1",
                                        "PRP=N/A,1,2,%u,-1,77,0"};
    for (int round = 0; round < share_of(300); round++) {
        const char *ending = (const char *[]){"\n", "\r\n", "\r"}[random_below(3)];
        text_builder whole = {0}, kept = {0};
        const char *mark = random_below(2) ? "\xef\xbb\xbf" : "";
        text_add(&whole, "%s", mark);
        text_add(&kept, "%s", mark);
        assignment jobs[12];
        size_t count = 0;
        failure why;
        for (uint32_t lines = 1 + random_below(COUNT_OF(jobs)); lines > 0; lines--) {
            text_builder line = {0};
            const bool is_job = random_below(2);
            const label clean = label_of(FORMS[random_below(COUNT_OF(FORMS))],
                                         prime_at_or_below(2 + random_below(30)));
            is_job ? write_sloppily(&line, clean.text) : write_noise(&line);
            char *text = text_end(&line);
            assignment parsed;
            assert_int_equal(
                assignment_parse((bytes_view){text, line.size}, &parsed, &why) == LINE_JOB, is_job);
            if (is_job) assert_string_equal(describe(text).text, describe(clean.text).text);
            if (is_job) jobs[count++] = parsed;
            for (int copy = 0; copy < (is_job ? 1 : 2); copy++) {
                text_builder *out = copy ? &kept : &whole;
                text_add_bytes(out, text, line.size);
                text_add(out, "%s", ending);
            }
            free(text);
        }
        char *before = text_end(&whole), *expected = text_end(&kept);
        assert_succeeds(file_replace_unsynced("q.txt", (bytes_view){before, whole.size}, &why),
                        why);
        while (count > 0) {
            const uint32_t chosen = random_below((uint32_t)count);
            assert_succeeds(queue_file_remove("q.txt", &jobs[chosen], 1, &why) == SHARED_DONE, why);
            jobs[chosen] = jobs[--count];
        }
        bytes after;
        assert_succeeds(file_read("q.txt", 1 << 20, &after, &why), why);
        assert_true(after.size == kept.size && memcmp(after.data, expected, kept.size) == 0);
        free(after.data);
        free(before);
        free(expected);
    }
}

static void no_line_upsets_the_parser(void **state) {
    static const char *const PIECES[] = {"Test=",
                                         "PRP=",
                                         "Cert=",
                                         ID,
                                         ",",
                                         ",",
                                         ",",
                                         "1,2,",
                                         "2207",
                                         ",-1",
                                         "\"",
                                         "123593",
                                         "FFT2=",
                                         "4M",
                                         "N/A",
                                         "0",
                                         " ",
                                         "B1=1;",
                                         "B1=5,B2=1e3;",
                                         "99999999999999999999999",
                                         "1.3"};
    unsigned jobs = 0;
    for (int round = 0; round < 100000; round++) {
        label line = label_of("%s", PIECES[random_below(3)]);
        for (uint32_t count = random_below(8); count > 0; count--)
            line = label_of("%s%s", line.text, PIECES[random_below(COUNT_OF(PIECES))]);
        assignment job;
        failure why;
        if (assignment_parse((bytes_view){line.text, strlen(line.text)}, &job, &why) != LINE_JOB)
            continue;
        assert_mentions(line.text, label_of("%u", job.modulus.exponent).text);
        assert_int_equal(prime_at_or_below(job.modulus.exponent), job.modulus.exponent);
        jobs++;
    }
    assert_true(jobs > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_is_understood_or_refused_by_name),
        IN_SCRATCH_FOLDER(removing_every_job_leaves_all_other_bytes),
        cmocka_unit_test(no_line_upsets_the_parser),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
