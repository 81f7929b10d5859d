#pragma once

#include <filesystem>
#include <string_view>

#include "io/genotypes/genotype_file.h"

namespace composcan::fuzz {

// Each target defines this. It may throw Error; any other way of failing is a finding.
void parse(std::string_view input);

// In a folder of this process's own.
[[nodiscard]] std::filesystem::path scratch(const std::string& name);
std::filesystem::path write_scratch(const std::string& name, std::string_view bytes);

// Reads every dosage: whole, and then as the second of three parts.
void read_all(const io::GenotypeSource& source);

}  // namespace composcan::fuzz
