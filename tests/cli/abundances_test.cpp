// Only abundances are cell types, in whatever layout they come.

#include <array>
#include <cmath>
#include <random>

#include "io/compositions/composition_file.h"
#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

using ::testing::AllOf;

struct Person {
  int number;
  double neu, cd4, cd8, b, mono;  // counts
  double noise;                   // from 0 to 1

  [[nodiscard]] double t() const { return cd4 + cd8; }
  [[nodiscard]] double lymph() const { return t() + b; }
  [[nodiscard]] double all() const { return lymph() + neu + mono; }
  [[nodiscard]] std::array<double, 5> counts() const { return {neu, cd4, cd8, b, mono}; }
};

struct Field {
  std::string name;
  std::function<double(const Person&)> value;
  int decimals = 0;
};
using Fields = std::vector<Field>;

Fields operator+(Fields a, const Fields& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

const std::array<std::string, 5> kTypes{"Neu", "CD4", "CD8", "B", "Mono"};

// The five types, as counts times `scale` or, if that is 0, as percentages.
Fields types(const std::string& pattern = "{}", double scale = 1, int decimals = 0) {
  Fields fields;
  for (std::size_t k = 0; k < kTypes.size(); ++k) {
    const auto value = [=](const Person& p) { return p.counts()[k] * (scale > 0 ? scale : 100 / p.all()); };
    fields.push_back({fmt::format(fmt::runtime(pattern), kTypes[k]), value, decimals});
  }
  return fields;
}

class Abundances : public StudyTest {
 protected:
  static constexpr const char* kCommand = "composcan distance --metric euclidean --threads 1 --composition in.csv ";

  Abundances() {
    std::mt19937 random(1);
    const auto uniform = [&] { return static_cast<double>(random() % 10000) / 10000; };
    for (int i = 0; i < 40; ++i) {
      const auto count = [&](double mean) { return std::round(mean * std::exp(uniform() - 0.5)); };
      people.push_back({i, count(4000), count(900), count(500), count(250), count(450), uniform()});
    }
    expected = distances(wide(types()));
  }

  [[nodiscard]] std::string wide(const Fields& fields, const std::string& corner = "id") const {
    std::string text = corner;
    for (const Field& field : fields) text += "," + field.name;
    for (const Person& p : people) {
      text += fmt::format("\nP{}", p.number);
      for (const Field& field : fields) text += fmt::format(",{:.{}f}", field.value(p), field.decimals);
    }
    return text + "\n";
  }

  // The pattern of a row has a sample, a type, its number, its count, its share and the sample's total.
  [[nodiscard]] std::string long_table(const std::string& header, const std::string& row) const {
    std::string text = header + "\n";
    for (std::size_t k = 0; k < kTypes.size(); ++k) {
      for (const Person& p : people) {
        text += fmt::format(fmt::runtime(row + "\n"), fmt::format("P{}", p.number), kTypes[k], k, p.counts()[k],
                            p.counts()[k] / p.all(), p.all());
      }
    }
    return text;
  }

  // The patterns give each sample its columns, from its name or from a count and its share.
  [[nodiscard]] std::string turned(const std::string& corner, const std::string& heads, const std::string& cells,
                                   const std::vector<std::pair<std::string, Field>>& rows) const {
    std::string text = corner;
    for (const Person& p : people) text += fmt::format(fmt::runtime(heads), fmt::format("P{}", p.number));
    for (const auto& [start, field] : rows) {
      text += "\n" + start;
      for (const Person& p : people) text += fmt::format(fmt::runtime(cells), field.value(p), field.value(p) / p.all());
    }
    return text + "\n";
  }

  static std::vector<std::pair<std::string, Field>> rows_of(const std::string& start) {
    std::vector<std::pair<std::string, Field>> rows;
    for (const Field& field : types(start)) rows.emplace_back(field.name, field);
    return rows;
  }

  std::vector<Row> distances(const std::string& table, const std::string& flags = "") {
    write("in.csv", table);
    const Outcome outcome = shell(kCommand + flags);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    log = outcome.err;
    return parse_rows(outcome.out);
  }

  // Rounded percentages move a distance by under 0.002. A stray column moves it by over 0.01.
  void expect_clean(const std::string& table, const std::string& note, const std::string& flags = "") {
    SCOPED_TRACE(table.substr(0, 300));
    const std::vector<Row> rows = distances(table, flags);
    EXPECT_THAT(log, AllOf(HasSubstr(note), HasSubstr("of 5 cell types")));
    ASSERT_EQ(rows.size(), expected.size());
    for (std::size_t i = 0; i < rows.size(); ++i) ASSERT_NEAR(rows[i].number("P0"), expected[i].number("P0"), 0.002);
  }

  void expect_refusal(const std::string& table, const std::string& cause, const std::string& flag = "--cell-types") {
    write("in.csv", table);
    EXPECT_THAT(fail(kCommand), AllOf(HasSubstr(cause), HasSubstr(flag))) << table.substr(0, 300);
  }

  std::vector<Person> people;
  std::vector<Row> expected;
  std::string log;
};

TEST_F(Abundances, TotalsAndSubtotalsAreLeftOutDespiteRounding) {
  write("drop_v.txt", "v\tNA\n");
  const auto thousands = [](double (Person::*sum)() const) {
    return [sum](const Person& p) { return (p.*sum)() / 1000; };
  };
  expect_clean(wide(Fields{{"u", thousands(&Person::all), 1}} + types("{}", 1e-3, 3)), "(sums of other columns): 'u'");
  expect_clean(
      wide(types("{}", 1e-3, 3) + Fields{{"v", thousands(&Person::lymph), 1}, {"w", thousands(&Person::t), 2}}),
      "(sums of other columns): 'w', 'v'");
  expect_clean(wide(types() + Fields{{"u", &Person::all}, {"v", &Person::lymph}, {"copy", &Person::b}}),
               "'copy', 'v', 'u'");
  expect_clean(wide(types() + Fields{{"u", &Person::all}, {"v", [](const Person& p) { return 9 + 70 * p.noise; }}}),
               "'u'", "--cell-map drop_v.txt");
  expect_clean(wide(types("{}", 0, 1) + Fields{{"T", [](const Person& p) { return 100 * p.t() / p.all(); }, 1}}),
               "'T'");
  expect_clean(wide(types() + Fields{{"Live cells", [](const Person& p) { return p.all() * (1 + p.noise); }}}),
               "(totals)");
}

TEST_F(Abundances, AParentWithMoreThanItsListedSubsetsIsRefused) {
  const std::string table =
      wide(types() + Fields{{"T", [](const Person& p) { return p.t() * (1.04 + p.noise / 20); }}});
  expect_refusal(table, "'T': it seems to include 'CD4', 'CD8'");
  expect_clean(table, "", "--drop-columns T");
  expect_clean(table, "", "--cell-types Neu,CD4,CD8,B,Mono");
  expect_refusal(wide(types() + Fields{{"u", [](const Person& p) { return p.all() * (1.04 + p.noise / 10); }}}),
                 "'u': it seems");
}

TEST_F(Abundances, AParentWithUnlistedSubsetsIsRefusedInASmallStudy) {
  const Fields parent{{"T", [](const Person& p) { return p.t() * (1.05 + p.noise / 5); }}};
  const Fields top{{"u", [](const Person& p) { return p.all() * (1.04 + p.noise / 10); }}};
  for (const std::size_t n : {30, 20, 15}) {
    SCOPED_TRACE(n);
    people.resize(n);
    expect_refusal(wide(types() + parent), "'T': it seems to include 'CD4', 'CD8'");
    expect_refusal(wide(types() + top), "'u': it seems");
    EXPECT_EQ(distances(wide(types())).size(), n);
  }
}

TEST_F(Abundances, SharesBesideCountsAreLeftOut) {
  expect_clean(wide(types("{} count") + types("% {}", 0, 1)), "whose counts are given");
  expect_clean(wide(types("a{}", 0, 1) + types()), "whose counts are given");
  expect_refusal(wide(types("{}#") + Fields{{"Eos%", &Person::noise, 2}}), "a share, among counts");
}

TEST_F(Abundances, ABloodCountGivesItsWhiteCells) {
  const auto measure = [](double mean) { return [mean](const Person& p) { return mean * (0.8 + p.noise / 2); }; };
  Fields counts = types("{}", 1e-3, 3);
  Fields percentages = types("{}", 0, 1);
  counts[1].name = "Lymphocytes";
  expect_clean(wide(counts + Fields{{"WBC", measure(7), 1},
                                    {"RBC", measure(4.5), 2},
                                    {"Hb", measure(14), 1},
                                    {"PLT", measure(250)},
                                    {"NLR", measure(2), 2}}),
               "'RBC', 'Hb', 'PLT'");
  counts[2].name = "Eosinophils";
  expect_refusal(wide(counts + Fields{{"thr", measure(250)}}), "far larger than the white cells");
  for (int k = 0; k < 5; ++k) {
    counts[k].name = fmt::format("p{}_i0", 30120 + 10 * k);
    percentages[k].name = fmt::format("p{}_i0", 30180 + 10 * k);
  }
  expect_clean(wide(Fields{{"p30080_i0", measure(250)}} + counts + percentages), "'p30080_i0'");
  expect_refusal(wide(counts + Fields{{"p30120_i1", measure(2), 2}}), "different visits");
}

TEST_F(Abundances, StatisticsAndFactsAboutSamplesAreLeftOut) {
  const auto noise = [](const Person& p) { return 1 + 50 * p.noise; };
  for (const char* name :
       {"age_at_visit", "nCount_RNA", "percent.mt", "CD4 CD8 ratio", "CD38 MFI", "RMSE_CIBERSORT", "Unnamed: 0"})
    expect_clean(wide(types() + Fields{{name, noise}}, "sample"), name);
  expect_clean(wide(types() + Fields{{"k", [](const Person& p) { return p.number; }}}), "row numbers");
  expect_clean(wide(types() + Fields{{"PC1", [](const Person& p) { return p.noise - 0.5; }, 3}}),
               "principal components");
  expect_clean(wide(types("{}", 0, 3) + Fields{{"TMB", noise, 1}}), "without it the rows sum to 100");
  const auto ratio = [](const Person& p) { return p.cd4 / p.cd8; };
  expect_clean(wide(types("{}", 1e-3, 3) + Fields{{"CD4/CD8", ratio, 2}}), "'CD4' divided by 'CD8'");
  expect_refusal(wide(types("{}", 1e-3, 3) + Fields{{"r", ratio, 2}}), "'r': it is 'CD4' divided by 'CD8'");
  expect_refusal(wide(types() + Fields{{"cmv", [](const Person& p) { return 1 + p.number % 2; }}}),
                 "codes of categories");
  expect_refusal(wide(types("k__A;p__{}") + Fields{{"dose", noise}}), "follows the taxa");
  expect_refusal(wide(types("{}_TIMER") + types("{}_EPIC")), "2 methods");
}

TEST_F(Abundances, CellTypesWithSuspectNamesStay) {
  for (const char* name : {"Platelets", "Leukocytes", "Age-associated B", "Unknown", "Total NK"}) {
    Fields fields = types();
    fields[3].name = name;
    expect_clean(wide(fields), "");
  }
  expect_clean(wide(types("{}_ratio", 0, 2)), "");
}

TEST_F(Abundances, NestedGatesAreMultipliedAlongTheirPaths) {
  const auto gate = [](const std::string& name, auto part, auto whole) {
    return Field{name, [=](const Person& p) { return 100 * std::invoke(part, p) / std::invoke(whole, p); }, 2};
  };
  const Fields myeloid{gate("Live/Neu | Freq. of Parent (%)", &Person::neu, &Person::all),
                       gate("Live/Mono | Freq. of Live (%)", &Person::mono, &Person::all)};
  const Fields leaves = myeloid + Fields{gate("Live/L/T/CD4 | Freq. of Parent (%)", &Person::cd4, &Person::t),
                                         gate("Live/L/T/CD8 | Freq. of Grandparent (%)", &Person::cd8, &Person::lymph),
                                         gate("Live/L/B | Freq. of Parent (%)", &Person::b, &Person::lymph)};
  const Fields all = leaves + Fields{gate("Live/L | Freq. of Parent (%)", &Person::lymph, &Person::all),
                                     gate("Live/L/T | Freq. of Parent (%)", &Person::t, &Person::lymph),
                                     {"Live/L/B | Median (Comp-PE-A)", &Person::noise, 2}};
  expect_clean(wide(all, "") + "Mean,1,1,1,1,1,1,1,1\nSD,1,1,1,1,1,1,1,1\n", "multiplied along their paths");
  write("tree.nwk", "((CD4:1,CD8:1):1,B:1,Neu:1,Mono:1);");
  expect_clean(wide(all), "", "--tree tree.nwk");
  expect_refusal(wide(leaves), "shares of different gates");
  expect_refusal(wide(types("Live/L/{}") + Fields{{"Live/L", &Person::noise, 2}}), "gates below it");
  expect_refusal(wide({gate("CD4", &Person::cd4, &Person::t), gate("Neu", &Person::neu, &Person::all),
                       gate("CD8", &Person::cd8, &Person::t), gate("B", &Person::b, &Person::lymph)}),
                 "without them the rows sum to 100");
  expect_clean(wide(types("Live/{} | Count") + types("Live/{} | Freq. of Total (%)", 0, 1) +
                    Fields{{"Live | Count", &Person::all}}),
               "parent gates");
  expect_refusal(wide(types("Live/{} | Freq. of Parent", 0, 1) +
                      Fields{gate("Live/CD38+ | Freq. of Parent", &Person::cd4, &Person::t)}),
                 "overlap");
  expect_refusal(
      wide({gate("Neu (% of live)", &Person::neu, &Person::all), gate("CD4 (% of T)", &Person::cd4, &Person::t)}),
      "different parents");
}

TEST_F(Abundances, TheIdsMayStandLast) {
  // `id_header` ends the header.
  const auto ids_last = [&](const Fields& fields, const std::string& id_header) {
    std::string text;
    for (const Field& field : fields) text += (text.empty() ? "" : ",") + field.name;
    text += id_header + "\n";
    for (const Person& p : people) {
      for (const Field& field : fields) text += fmt::format("{:.{}f},", field.value(p), field.decimals);
      text += fmt::format("P{}\n", p.number);
    }
    return text;
  };
  const std::string summaries = "1,1,1,1,1,Mean\n2,2,2,2,2,SD\n";
  for (const Fields& gates : {types("Live/{} | Count"), types("Live/{} | Freq. of Parent (%)", 0, 2)}) {
    for (const char* id_header : {",", "", ",Sample:", ",donor"})
      expect_clean(ids_last(gates, id_header) + summaries, "'SD' is no sample");
    expect_refusal(ids_last(gates, ",tube"), "which column names the samples", "--sample-col");
    expect_clean(ids_last(gates, ",tube"), "", "--sample-col tube");
  }
  expect_clean(ids_last(types("{}", 0, 2), ","), "");
  // Whole numbers that differ from each other may be counts or IDs.
  const Fields numbered = Fields{{"mouse", [](const Person& p) { return 100 + p.number; }}} + types();
  expect_refusal(ids_last(numbered, ","), "which column names the samples", "--sample-col");
  EXPECT_EQ(distances(ids_last(numbered, ",tube"))[0].at("sample"), "100");
}

TEST_F(Abundances, LongTablesAreReadInAnyOrderOfColumns) {
  for (const auto& [header, row] : std::vector<std::pair<std::string, std::string>>{
           {"donor,leiden,count", "{0},{2},{3}"},
           {"mouse,k,x", "{0},{2},{3}"},
           {"n,cluster,mouse", "{3},{2},{0}"},
           {"sample_id,cluster_id,Freq,condition", "{0},{2},{4},ref"},
           {"cell_type,proportion,sample,n_cells,total", "{1},{4},{0},{3},{5}"},
           {"OTU,Sample,Abundance,depth,Phylum", "{1},{0},{3},{5},p{2}"}}) {
    expect_clean(long_table(header, row), "a long table", "--pool");
  }
  expect_clean(long_table("donor,leiden,count", "{0},{2}.5,{3}") + "P1,NA,7\nTotal,99,1\n", "a long table");
  const std::string two = long_table("sample,cluster,n,activation", "{0},{1},{3},{4}");
  expect_refusal(two, "several columns of numbers", "--drop-columns");
  expect_clean(two, "a long table", "--drop-columns activation");
  expect_refusal(two.substr(0, two.find("P1,")) + "P0,B,1,1\nP0,B,2,1\n", "listed twice", "--sample-col");
}

TEST_F(Abundances, TheColumnsOfTaxonomicProfilersAreNoSamples) {
  expect_clean(turned("name,taxonomy_id,taxonomy_lvl", ",{0}_num,{0}_frac", ",{},{:.5f}", rows_of("{},7,S")),
               "counts of");
  expect_clean(turned("name,taxonomy_id,taxonomy_lvl", ",{0}_frac", ",{1:.5f}", rows_of("{},7,S")), "proportions of");
  expect_clean(
      "#Number of Samples: 40\n#P0\tP0.kreport\n" +
          turned("#perc,tot_all,tot_lvl,lvl_type,taxid,name", ",{0}_all,{0}_lvl", ",{0},0", rows_of("1,9,9,S,7,{}")),
      "counts of");
  auto ranks = rows_of("7,species,{}");
  ranks.push_back({"8,genus,T", {"", &Person::t}});
  ranks.push_back({"1,no rank,root", {"", &Person::all}});
  expect_clean(turned("taxid,rank,name", ",{}", ",{0}", ranks), "2 clades of other ranks");
  expect_clean(turned("ASV,Kingdom,Phylum", ",{}", ",{0}", rows_of("{0},Bacteria,{0}")), "not samples",
               "--rank phylum");
}

TEST_F(Abundances, TheSuffixesOfTaxonomicProfilersMayBeInAnyCase) {
  expect_clean(turned("NAME,TAXONOMY_ID,TAXONOMY_LVL", ",{0}_NUM,{0}_FRAC", ",{},{:.5f}", rows_of("{},7,S")),
               "counts of");
  expect_clean(turned("name,taxonomy_id,taxonomy_lvl", ",{0}_Frac,{0}_num", ",{1:.5f},{0}", rows_of("{},7,S")),
               "counts of");
  expect_clean(
      "#NUMBER OF SAMPLES: 40\n#P0\tP0.kreport\n" +
          turned("#PERC,TOT_ALL,TOT_LVL,LVL_TYPE,TAXID,NAME", ",{0}_ALL,{0}_LVL", ",{0},0", rows_of("1,9,9,S,7,{}")),
      "counts of");
}

TEST_F(Abundances, RanksThatHoldEachOtherAreNotMixed) {
  const auto rest = [](const Person& p) { return p.all() - p.t(); };
  expect_clean(wide(types("s__{}") + Fields{{"g__T", &Person::t}, {"g__rest", rest}}), "2 clades of other ranks");
  expect_clean(wide(Fields{{"Bacteria", &Person::all}} + types("k__A;p__{}")), "not cell types");
  Fields lowest_known = types("k__A;p__{}");
  lowest_known[3].name = "k__A";
  expect_clean(wide(lowest_known), "");
}

TEST_F(Abundances, AFirstCellDoesNotOutweighTheNames) {
  expect_clean(wide(types("{} cell_TIMER", 1e-4, 4), "cell_type"), "40 samples");
  expect_clean(wide(types("{}", 0, 2), "#OTU ID"), "40 samples");
}

TEST_F(Abundances, SamplesWithoutValuesAreDroppedAndCounted) {
  const std::string table = wide(types("{}", 1e-3, 3));
  expect_clean(table + "x,,,,,\ny,NA,NA,NA,NA,NA\nw,-999,-999,-999,-999,-999\n", "3 samples dropped");
  expect_refusal(table + "x,1,NA,1,1,1\ny,1,999,1,1,1\n", "2 samples in all", "--drop-columns");
}

// The ID of a run that an earlier release stored depends on the values that it read.
TEST_F(Abundances, ALiteralReadingKeepsEveryColumnAndTrace) {
  Log quiet;
  const auto file = write("in.csv", "id,T,B,age\na,0.5,3e-19,50\nb,0.1,0.9,60\n");
  EXPECT_EQ(io::read_composition_file(file, {.literal = true}, {}, quiet).values,
            (std::vector{0.5, 0.1, 3e-19, 0.9, 50.0, 60.0}));
  EXPECT_EQ(io::read_composition_file(file, {}, {}, quiet).values, (std::vector{0.5, 0.1, 0.0, 0.9}));
}

TEST_F(Abundances, TracesAreAbsentForEveryMetric) {
  write("tree.nwk", "((T:1,B:2):1,NK:1);");
  const auto unifrac = [&](const char* first, const char* second) {
    write("in.csv", fmt::format("id,T,B,NK\na,0.5,0.5,{}\nb,0.1,0.6,0.3\nc,{},0.2,0.8\n", first, second));
    return succeed("composcan distance --composition in.csv --tree tree.nwk --metric unifrac");
  };
  EXPECT_EQ(unifrac("3e-19", "0"), unifrac("0", "0"));
  EXPECT_EQ(unifrac("4e-11", "-3e-11"), unifrac("0", "0"));
  EXPECT_NE(unifrac("1e-7", "0"), unifrac("0", "0"));
}

}  // namespace
}  // namespace composcan::test
