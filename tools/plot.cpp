#include "engine/figure_file.h"
#include "engine/rows/scan_plots.h"
#include "support/error.h"
#include "tools/commands.h"
#include "tools/results_flags.h"

namespace composcan::tools {

void add_plot(Flags& root) {
  struct Options {
    io::ResultsSource results;
    std::string column = "p_value";
    std::filesystem::path manhattan;
    std::filesystem::path qq;
    std::filesystem::path genes;
  };
  const auto options = std::make_shared<Options>();
  Flags flags =
      root.command("plot", "Draw Manhattan and QQ plots", "composcan plot scan --manhattan manhattan.pdf --qq qq.png");
  add_results_flags(flags, options->results, "A run's directory, or a merged file");
  flags.add("--column", options->column, "The column of p-values");
  flags.add("--manhattan", options->manhattan, "The Manhattan plot").picture();
  flags.add("--qq", options->qq, "The QQ plot").picture();
  add_genes_flag(flags, options->genes);
  flags.on_run([options](Log& log) {
    if (options->manhattan.empty() && options->qq.empty())
      throw Error("There is nothing to draw. Give --manhattan FILE, --qq FILE or both.");
    const auto results = io::open_results(options->results, log);
    const io::Genes genes(options->genes, results->karyotype(), "");
    engine::PValueTrack track(*results, options->column);
    results->collect({track.collector()});
    track.finish(genes, log);
    const engine::ScanPlots plots(track, genes);
    engine::write_figure(options->manhattan, plots.manhattan());
    engine::write_figure(options->qq, plots.qq());
  });
}

}  // namespace composcan::tools
