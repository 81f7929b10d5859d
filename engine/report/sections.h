#pragma once

// The parts of the report's page that have files of their own.

#include "engine/report/report.h"
#include "io/html_page.h"

namespace composcan::engine {

inline void add_figure(io::HtmlPage& page, const draw::Figure& figure, std::string_view caption) {
  page.figure(draw::render(figure, draw::Format::svg), figure.width, caption);
}

// With commas between the thousands.
[[nodiscard]] std::string grouped(std::size_t count);

// In cohort_sections.cpp. They need the run.
void add_cohort(io::HtmlPage& page, const Findings& findings);
void add_composition(io::HtmlPage& page, const ScanCohort& cohort);

// In locus_sections.cpp.
void add_leads(io::HtmlPage& page, const Findings& findings);
void add_lead_table(io::HtmlPage& page, const Findings& findings);
void add_loci(io::HtmlPage& page, const Findings& findings);
void add_interactions(io::HtmlPage& page, const Findings& findings);
void add_lead_hazards(io::HtmlPage& page, const Findings& findings);

}  // namespace composcan::engine
