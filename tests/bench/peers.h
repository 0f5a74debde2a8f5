/* The loggers that Porthole is measured against, each writing the same message to a text file. */
#ifndef BENCH_PEERS_H
#define BENCH_PEERS_H

#include <porthole.h>

/* Read through a volatile, so that no contestant gets to measure its length at compile time. */
static const char *volatile enemy_name = "Goblin";

#define PORTHOLE_MESSAGE(where, i) PH_EVENT(where, "Combat", "Damage", PH_INFO, "%s %d %f", enemy_name, i, (i)*0.25)

#ifdef HAVE_QUILL
#include <quill/Backend.h>
#include <quill/Frontend.h>
#include <quill/LogMacros.h>
#include <quill/Logger.h>
#include <quill/sinks/FileSink.h>

#define QUILL_MESSAGE(logger, i) LOG_INFO(logger, "{} {} {:f}", static_cast<const char *>(enemy_name), i, (i)*0.25)

/* Tuned, it never sleeps, neither checks characters nor waits to order threads, and prints only the message. */
inline quill::Logger *start_quill(bool is_tuned)
{
    quill::BackendOptions options;
    quill::PatternFormatterOptions pattern;
    if (is_tuned) {
        options.sleep_duration = std::chrono::nanoseconds(0);
        options.log_timestamp_ordering_grace_period = std::chrono::microseconds(0);
        options.check_printable_char = nullptr;
        pattern.format_pattern = "%(time) %(message)";
    }
    quill::Backend::start(options);
    return quill::Frontend::create_or_get_logger(
        "game", quill::Frontend::create_or_get_sink<quill::FileSink>("quill.log"), pattern);
}
#endif

#endif
