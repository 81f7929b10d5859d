#include "tools/flags.h"

#include <algorithm>
#include <iostream>
#include <memory>
#include <new>

#include <CLI/CLI.hpp>

#include "draw/canvas.h"
#include "stats/blas_setup.h"
#include "support/error.h"
#include "support/version.h"
#include "tools/file_arguments.h"
#include "tools/study_arguments.h"

namespace composcan::tools {
namespace {

namespace fs = std::filesystem;

constexpr const char* kInputType = "FILE";
constexpr const char* kOutputType = "OUTPUT";

std::vector<std::string> values_of_type(const CLI::App& command, const std::string& type) {
  std::vector<std::string> values;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_type_name() == type)
      values.insert(values.end(), option->results().begin(), option->results().end());
  }
  return values;
}

void refuse_overwriting_inputs(const CLI::App& command, std::vector<std::string> inputs = {}) {
  std::ranges::copy(values_of_type(command, kInputType), std::back_inserter(inputs));
  refuse_outputs_among_inputs(values_of_type(command, kOutputType), inputs);
}

}  // namespace

Flag Flag::required() { return Flag(option_->required()); }

Flag Flag::within(double lowest, double highest) {
  const auto check = [=](const std::string& text) -> std::string {
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    if (!text.empty() && *end == 0 && value >= lowest && value <= highest) return "";
    return fmt::format("'{}' is not a number from {} to {}", text, lowest, highest);
  };
  return Flag(option_->check(check));
}

Flag Flag::one_of(const std::vector<std::string>& choices) { return Flag(option_->check(CLI::IsMember(choices))); }
Flag Flag::comma_separated() { return Flag(option_->delimiter(',')); }
Flag Flag::needs(const std::string& other_flag) { return Flag(option_->needs(other_flag)); }
Flag Flag::excludes(const std::string& other_flag) { return Flag(option_->excludes(other_flag)); }
Flag Flag::input() { return Flag(option_->type_name(kInputType)); }
Flag Flag::output() { return Flag(option_->type_name(kOutputType)); }

Flag Flag::picture() {
  option_->description(option_->get_description() + ": .png, .svg or .pdf");
  option_->each([](const std::string& name) { static_cast<void>(draw::format_of(name)); });
  return output();
}

Flags Flags::command(const std::string& name, const std::string& summary, const std::string& example) {
  CLI::App* command = app_->add_subcommand(name, summary);
  command->footer("Example:\n  " + example);
  app_->require_subcommand(1);
  command->require_subcommand(0, 1);
  command->option_defaults()->group("Options");
  Flag(command->add_option("--threads", "Threads to use (default: the cores this job may use)")->type_name("INT"))
      .within(1, kMostThreads);
  return Flags(*command);
}

void Flags::section(const std::string& title) { app_->option_defaults()->group(title); }

template <class T>
Flag Flags::add(const std::string& name, T& target, const std::string& help) {
  if constexpr (std::is_same_v<T, fs::path>) {
    // CLI11 would read a path with operator>>, which stops at a space.
    const auto assign = [&target](const std::string& text) { target = text; };
    return Flag(app_->add_option_function<std::string>(name, assign, help)->default_str(target.string()));
  } else if constexpr (std::is_same_v<T, std::vector<fs::path>>) {
    const auto assign = [&target](const std::vector<std::string>& texts) { target.assign(texts.begin(), texts.end()); };
    return Flag(app_->add_option_function<std::vector<std::string>>(name, assign, help));
  } else if constexpr (std::is_same_v<T, std::vector<NamedFile>>) {
    const auto assign = [&target](const std::vector<std::string>& texts) {
      for (const std::string& text : texts) {
        const auto [own_name, path] = split_named_file(text);
        target.push_back(
            {own_name.empty() ? (path.extension() == ".gz" ? path.stem() : path).stem().string() : own_name, path});
      }
    };
    return Flag(app_->add_option_function<std::vector<std::string>>(name, assign, help));
  } else if constexpr (std::is_same_v<T, bool>) {
    return Flag(app_->add_flag(name, target, help));
  } else {
    CLI::Option* option = app_->add_option(name, target, help);
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) option->capture_default_str();
    return Flag(option);
  }
}

template Flag Flags::add(const std::string&, bool&, const std::string&);
template Flag Flags::add(const std::string&, int&, const std::string&);
template Flag Flags::add(const std::string&, std::int64_t&, const std::string&);
template Flag Flags::add(const std::string&, double&, const std::string&);
template Flag Flags::add(const std::string&, std::optional<double>&, const std::string&);
template Flag Flags::add(const std::string&, std::string&, const std::string&);
template Flag Flags::add(const std::string&, fs::path&, const std::string&);
template Flag Flags::add(const std::string&, std::vector<double>&, const std::string&);
template Flag Flags::add(const std::string&, std::vector<std::string>&, const std::string&);
template Flag Flags::add(const std::string&, std::vector<fs::path>&, const std::string&);

Flag Flags::add(const SettingList& settings) {
  for (const Setting& setting : settings) {
    if (setting.help.empty()) continue;
    Flag flag = std::visit([&](auto* value) { return add("--" + setting.name, *value, setting.help); }, setting.target);
    const Setting::Rules& rules = setting.rules;
    if (std::holds_alternative<Setting::Texts*>(setting.target)) flag.comma_separated();
    if (rules.may_name_file || setting.names_files()) flag.input();
    if (rules.within) flag.within(rules.within->front(), rules.within->back());
    if (!rules.one_of.empty()) flag.one_of(rules.one_of);
    if (!rules.needs.empty()) flag.needs("--" + rules.needs);
    if (!rules.excludes.empty()) flag.excludes("--" + rules.excludes);
  }
  return Flag(app_->get_option("--" + settings.front().name));
}

Flag Flags::add(const std::string& title, const SettingList& settings) {
  section(title);
  return add(settings);
}

Flag Flags::add_seed(std::uint64_t& seed) {
  return Flag(app_->add_option("--seed", seed, "Seed of the random numbers")->capture_default_str());
}

void Flags::on_run(std::function<void(Log&)> action) {
  app_->callback([command = app_, run = std::move(action)] {
    refuse_overwriting_inputs(*command);
    const CLI::Option* threads = command->get_option("--threads");
    if (const CLI::Option* outer = command->get_parent()->get_option_no_throw("--threads");
        threads->empty() && outer != nullptr)
      threads = outer;
    Log log(std::cerr);
    stats::set_up_blas(threads->empty() ? 0 : threads->as<int>(), log);
    run(log);
  });
}

bool Flags::given(const std::string& name) const { return app_->count(name) > 0; }

std::set<std::string> read_flags_from_file(const fs::path& study, const std::function<void(Flags&)>& declare) {
  CLI::App app;
  app.set_help_flag();
  Flags flags(app);
  declare(flags);
  std::vector<StudyKey> keys;
  for (const CLI::Option* option : app.get_options()) {
    const std::string type = option->get_type_name();
    keys.push_back({option->get_single_name(), type == kInputType || type == kOutputType});
  }
  auto [arguments, given] = study_arguments(study, keys);
  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    throw Error("{}: {}. A key is its flag without the dashes; see composcan gwas --help.", study.string(),
                error.what());
  }
  refuse_overwriting_inputs(app, {study.string()});
  return given;
}

int run_command_line(std::vector<std::string> arguments, const std::function<void(Flags&)>& declare) {
  CLI::App app("Finds genetic variants that change a tissue's cell-type composition.", "composcan");
  app.set_version_flag("--version", fmt::format("composcan {}", program_version()));
  app.get_formatter()->column_width(38);
  Flags root(app);
  declare(root);
  if (arguments.empty()) {
    std::cerr << app.help();
    return 2;
  }
  try {
    std::ranges::reverse(arguments);
    app.parse(arguments);
    return 0;
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    std::cerr << "error: " << error.what() << ". See --help.\n";
    return 2;
  } catch (const fs::filesystem_error& error) {
    std::cerr << fmt::format("error: {}: cannot use it ({}). Check its folder, the permissions and the free space.\n",
                             error.path1().string(), error.code().message());
  } catch (const std::exception& error) {
    const auto* of_system =
        dynamic_cast<const std::system_error*>(&error);  // a thread that found no room for its stack
    const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
                           (of_system != nullptr && of_system->code() == std::errc::resource_unavailable_try_again);
    std::cerr << "error: "
              << (no_memory ? "out of memory. Give the job more, or use fewer threads or samples." : error.what())
              << '\n';
  }
  return 1;
}

}  // namespace composcan::tools
