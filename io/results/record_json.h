#pragma once

// The fields of the records, for the two files that read and write their JSON.

#include <nlohmann/json.hpp>

#include "io/results/manifest.h"

namespace composcan {

NLOHMANN_JSON_SERIALIZE_ENUM(ColumnKind, {{ColumnKind::other, "other"},
                                          {ColumnKind::p_value, "p_value"},
                                          {ColumnKind::slope, "slope"},
                                          {ColumnKind::standard_error, "standard_error"},
                                          {ColumnKind::label, "label"},
                                          {ColumnKind::z_score, "z_score"},
                                          {ColumnKind::share, "share"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Pooling, {{Pooling::none, "none"},
                                       {Pooling::by_kind, "by_kind"},
                                       {Pooling::lineage_effect, "lineage_effect"},
                                       {Pooling::lineages, "lineages"},
                                       {Pooling::profile, "profile"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Finds, {{Finds::unspecified, "unspecified"},
                                     {Finds::shift, "shift"},
                                     {Finds::spread, "spread"},
                                     {Finds::interaction, "interaction"},
                                     {Finds::joint, "joint"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ResultColumn, name, kind, trait, test, weight, pooling, finds)

}  // namespace composcan

namespace composcan::io {

using nlohmann::json;

NLOHMANN_JSON_SERIALIZE_ENUM(GenotypeFormat, {{GenotypeFormat::vcf, "vcf"},
                                              {GenotypeFormat::bgen, "bgen"},
                                              {GenotypeFormat::bed, "bfile"},
                                              {GenotypeFormat::pgen, "pfile"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Karyotype, autosomes, plink_codes, accessions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GenotypeSource, format, path, sample_file, ref_last, karyotype)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Region, chromosome, first, last)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KinshipRecord, mixed, unchecked, adds_ancestry, summary, close_pairs, n_ancestry,
                                   alpha, tolerated_excess, heritabilities, panel)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MethodRecord, covariance, on_traits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunRecord, id, format_version, numerics, program_version, settings, inputs,
                                   directory, n_samples, n_shared, large_cohort, method, notes, kinship,
                                   lineage_members)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobRecord, name, run_id, source, fingerprint, regions, part, n_parts, n_files,
                                   unchecked)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RowTally, n_rows, n_nominal)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Piece, chromosome, first, last, text_bytes, n_rows, n_nominal, windows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VariantCounts, tested, skipped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShardRecord, job, number, last, begin, end, columns, correlations, variants, pieces,
                                   text_bytes, file_bytes, crc32)

// Gives a record of an earlier format what it lacks, as it was then. After that, every field is required.
void migrate(json& record, int version);

}  // namespace composcan::io
