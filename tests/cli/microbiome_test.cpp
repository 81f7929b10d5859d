// Tables of taxa: ranks, BIOM in its three forms, and QIIME 2's archives.

#include "tests/cli/study_fixture.h"

namespace composcan::test {
namespace {

class Taxa : public StudyTest {
 protected:
  Taxa() {
    write("table.tsv",
          "#OTU ID\ta\tb\tc\ttaxonomy\n"
          "1\t5\t0\t2\tk__B; p__F; c__C\n"
          "2\t1\t7\t0\tk__B; p__F; c__\n"
          "3\t0\t3\t9\tk__B; p__G; c__D\n"
          "4\t2\t0\t0\tk__B; p__; c__\n");
    write("tree.nwk", "(((1:1,9:4):0.5,2:2):1,(3:1,4:3):2);");
  }
  [[nodiscard]] std::string distances(const std::string& flags) const {
    return succeed("composcan distance --composition " + flags);
  }
  [[nodiscard]] std::string of_table(const std::string& table) const { return distances(write("plain.csv", table)); }
  [[nodiscard]] std::string refusal(const std::string& flags) const {
    return fail("composcan distance --composition " + flags);
  }
  void convert(const std::string& format, const std::string& name) const {
    succeed(
        fmt::format("biom convert -i table.tsv -o {} --to-{} --table-type 'OTU table' --process-obs-metadata taxonomy",
                    name, format));
  }
  void archive(const std::string& data, const std::string& name) const {
    succeed(
        fmt::format("rm -rf u; mkdir -p u/data u/provenance/data; touch u/metadata.yaml u/provenance/data/x; cp {} "
                    "u/data; zip -qr {} u",
                    data, name));
  }
};

TEST_F(Taxa, AnUnrootedTreeIsRefused) {
  write("in.csv", "id,a,b,c,d\nx,1,2,3,4\ny,5,1,0,2\n");
  const std::string expected = distances("in.csv --tree " + write("lineage.nwk", "((a:1,b:2):1,c:1,d:3);").string());
  write("inferred.nwk", "((a:1,b:2)0.95:1,c:1,d:3);");
  EXPECT_THAT(refusal("in.csv --tree inferred.nwk"), HasSubstr("write [&R] before the tree"));
  write("said.nwk", "[&R] ((a:1,b:2)0.95:1,c:1,d:3);");
  EXPECT_EQ(distances("in.csv --tree said.nwk"), expected);
  write("said.nwk", "[&U] ((a:1,b:2):1,(c:1,d:3):1);");
  EXPECT_THAT(refusal("in.csv --tree said.nwk"), HasSubstr("says that it is unrooted"));
  archive("lineage.nwk", "tree.qza");
  succeed("printf 'uuid: u\\ntype: Phylogeny[Unrooted]\\n' >u/metadata.yaml; zip -qr tree.qza u");
  EXPECT_THAT(refusal("in.csv --tree tree.qza"), HasSubstr("says that it is unrooted"));
}

TEST_F(Taxa, EveryFormOfBiomGivesTheSameDistances) {
  convert("hdf5", "hdf5.biom");
  convert("json", "json.biom");
  archive("hdf5.biom", "table.qza");
  archive("tree.nwk", "tree.qza");
  succeed("gzip -k json.biom; zstd -q table.tsv");
  const std::string expected = distances("table.tsv --tree tree.nwk") + distances("table.tsv --rank phylum");
  for (const std::string file : {"hdf5.biom", "json.biom", "json.biom.gz", "table.qza", "table.tsv.zst"})
    EXPECT_EQ(distances(file + " --tree tree.qza") + distances(file + " --rank phylum"), expected) << file;
  write("dense.biom", R"({"rows": [{"id": "u", "metadata": null}, {"id": "v"}], "columns": [{"id": "a"}, {"id": "b"}],
                          "matrix_type": "dense", "data": [[1, 2], [30, 4]]})");
  EXPECT_EQ(distances("dense.biom"), of_table("id,u,v\na,1,30\nb,2,4\n"));

  succeed(
      "head -c 3000 hdf5.biom >cut.biom; head -c 400 table.qza >cut.qza; head -c 99 json.biom >cut.json; head -c 50 "
      "table.tsv.zst >cut.zst");
  EXPECT_THAT(refusal("cut.biom"), HasSubstr("HDF5 file is damaged"));
  EXPECT_THAT(refusal("cut.qza"), HasSubstr("truncated or corrupt"));
  EXPECT_THAT(refusal("cut.json"), HasSubstr("no whole JSON"));
  EXPECT_THAT(refusal("cut.zst"), HasSubstr("truncated or corrupt"));
  EXPECT_THAT(refusal("dense.biom --rank genus"), HasSubstr("no taxonomy"));
}

TEST_F(Taxa, ArchivesAreChecked) {
  archive("table.tsv tree.nwk", "two.qza");
  EXPECT_THAT(refusal("two.qza"), HasSubstr("its data are 2 files"));
  succeed("rm u/data/tree.nwk; zip -0qr stored.qza u; sed -i 's/p__G/p__H/' stored.qza; zip -q book.xlsx table.tsv");
  EXPECT_THAT(refusal("stored.qza"), HasSubstr("truncated or corrupt"));
  EXPECT_THAT(refusal("book.xlsx"), HasSubstr("Save the sheet as CSV"));
}

TEST_F(Taxa, AnArchivedMatrixIsScanned) {
  simulate("--samples 30 --variants 60");
  succeed("composcan distance --composition composition.tsv | sed 1s/^sample// >distance-matrix.tsv");
  archive("distance-matrix.tsv", "matrix.qza");
  EXPECT_EQ(scan("--distance matrix.qza"), scan("--distance distance-matrix.tsv"));
}

TEST_F(Taxa, ARankSumsLineagesOrChoosesAmongNestedOnes) {
  EXPECT_EQ(distances("table.tsv --rank phylum"), of_table("id,F,G,none\na,6,0,2\nb,7,3,0\nc,2,9,0\n"));
  EXPECT_THAT(refusal("table.tsv --rank genus"), HasSubstr("names a genus"));
  write("nested.tsv",
        "clade_name\ta\tb\nUNCLASSIFIED\t20\t0\nk__B\t80\t100\nk__B|p__F\t60\t30\nk__B|p__G\t20\t70\n"
        "k__B|p__F|t__SGB1\t50\t20\nk__B|p__F|t__SGB2_group\t10\t10\nk__B|p__G|t__SGB3\t20\t70\n");
  EXPECT_EQ(distances("nested.tsv --rank phylum --pseudocount 0"),
            distances(write("phyla.csv", "id,F,G\na,0.75,0.25\nb,0.3,0.7\n").string() + " --pseudocount 0"));
  write("bins.csv", "id,1,2,3\na,50,10,20\nb,20,10,70\n");
  EXPECT_EQ(distances("nested.tsv --tree tree.nwk"), distances("bins.csv --tree tree.nwk"));
}

TEST_F(Taxa, PrevalenceIsCountedAmongTheAnalysedSamples) {
  EXPECT_EQ(distances("table.tsv --min-prevalence 0.5"), of_table("id,u,v,w\na,5,1,0\nb,0,7,3\nc,2,0,9\n"));
  EXPECT_EQ(distances("table.tsv --min-prevalence 0.1 --min-cells 9"), of_table("id,u,v,w\nb,0,7,3\nc,2,0,9\n"));
}

TEST_F(Taxa, TipsWithoutATaxonChangeNothing) {
  write("small.nwk", "((1:1.5,2:2):1,(3:1,4:3):2);");
  for (const std::string metric : {"gunifrac", "unifrac"})
    EXPECT_EQ(distances("table.tsv --tree tree.nwk --metric " + metric),
              distances("table.tsv --tree small.nwk --metric " + metric));
}

TEST_F(Taxa, Lm22KnowsTheNamesOfImmunedeconv) {
  const std::string values = "\na,0.5,0.2,0.3\nb,0.1,0.6,0.3\n";
  write("ours.csv", "id,Plasma cells,T cells CD8,Dendritic cells resting" + values);
  write("theirs.csv", "id,B cell plasma,T cell CD8+,Myeloid dendritic cell resting" + values);
  EXPECT_EQ(distances("theirs.csv --tree lm22"), distances("ours.csv --tree lm22"));
}

}  // namespace
}  // namespace composcan::test
