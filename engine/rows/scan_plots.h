#pragma once

#include "draw/genome_figures.h"
#include "engine/rows/p_value_track.h"

namespace composcan::engine {

// The figures of a finished track, which must outlive this. They point into both.
class ScanPlots {
 public:
  // Peaks are labelled with their nearest gene, or else with their best variant.
  ScanPlots(const PValueTrack& track, const io::Genes& genes) : track_(track) {
    choose_leads(genes);
    find_quantiles();
  }

  [[nodiscard]] draw::Figure manhattan() const {
    return draw::manhattan_figure(track_.points(), leads_, track_.column().name);
  }
  [[nodiscard]] draw::Figure qq() const { return draw::qq_figure(quantiles_, track_.lambda(), track_.column().name); }

 private:
  void choose_leads(const io::Genes& genes);
  void find_quantiles();

  const PValueTrack& track_;
  std::vector<draw::LeadLabel> leads_;
  std::vector<draw::Quantile> quantiles_;
};

}  // namespace composcan::engine
