/* An OpenMP program that spends much of its time outside all regions. */
#include "analysis/advice/regions.h"
#include "analysis/view/own_code.h"

static const double least_serial_share = 0.2;

static void point_at_serial_work(struct finding *finding, const struct advisor *advisor,
                                 uint64_t serial)
{
    OWNED(openmp_analysis) *own = openmp_analyse_in_own_terms(advisor->view);
    for (uint32_t index = 0; finding->function == NO_ID && index < own->serial_function_count;
         index++) {
        const struct serial_function *part = &own->serial_functions[index];
        if (is_own_function(advisor->profile, part->function) &&
            (double)part->time >= least_serial_share * (double)serial)
            point_at_function(finding, advisor->profile, part->function);
    }
}

void advise_on_serial_share(struct advisor *advisor)
{
    const struct openmp_analysis *openmp = advisor->openmp;
    if (!openmp || openmp->threads < 2)
        return;
    uint64_t serial = openmp->serial - MIN(openmp->serial, openmp->serial_in_mpi);
    if ((double)serial < least_serial_share * (double)openmp->elapsed ||
        !is_worth_parallel_advice(advisor, serial))
        return;
    struct finding finding = finding_in_region(advisor, NULL, serial, openmp->threads - 1);
    point_at_serial_work(&finding, advisor, serial);
    double share = (double)serial / (double)openmp->elapsed;
    finding.kind = "serial-share";
    finding.title = g_strdup("Much of the run is serial");
    finding.evidence = g_strdup_printf(
        "For %s of %s (%s), only one of %u threads works. By Amdahl's law, no number of threads "
        "can make this run more than %.1f times as fast as it is.",
        format_nanoseconds(serial).text, format_nanoseconds(openmp->elapsed).text,
        format_share(share).text, openmp->threads, 1 / share);
    finding.remedy =
        g_strdup("Put the costliest serial work in parallel regions. sonde openmp lists "
                 "its functions.");
    add_finding(advisor, finding);
}
