#include "reports/overview.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "reports/grid.h"
#include "reports/words.h"

namespace borrowfuzz::reports {
namespace {

using nlohmann::json;

constexpr size_t kGridNights = 21;
constexpr size_t kMostNews = 30;

std::string day(const db::Run& run) { return short_time(run.start.started).substr(0, 10); }

// The date, or the time of day if the nights are all of one date.
std::string tick(const db::Run& run, std::span<const Night> nights) {
  const bool one_day = nights.size() > 1 && day(nights.front().run) == day(nights.back().run);
  return one_day ? short_time(run.start.started).substr(11) : day(run);
}

json cell_values(const Cell& cell, const db::Run& run) {
  std::string kind = "held", says = fmt::format("held in {} checks", amount(cell.checks));
  if (!cell.ran) {
    kind = "absent", says = "did not run";
  } else if (!cell.failing.empty()) {
    kind = cell.broke                                                    ? "broke"
           : std::ranges::all_of(cell.failing, &db::Finding::is_triaged) ? "known"
                                                                         : "fails";
    says = fmt::format("{} failing{}", cell.failing.size(), cell.broke ? ", newly" : "");
  } else if (cell.checks == 0) {
    kind = "unchecked", says = "never checked";
  }
  json values{{"kind", kind}, {"says", fmt::format("{}: {}", short_time(run.start.started), says)}};
  if (cell.ran && !cell.failing.empty()) values["id"] = cell.failing.front()->id;
  return values;
}

json grid_values(const History& history) {
  const auto nights = history.nights().last(std::min(kGridNights, history.nights().size()));
  json scopes = json::array();
  for (const auto& [where, rows] : make_grid(history, kGridNights)) {
    json scope{{"scope", one_line(where)},
               {"from", nights.size() > 1 ? tick(nights.front().run, nights) : ""},
               {"to", tick(nights.back().run, nights)}};
    for (const auto& [invariant, cells] : rows) {
      json row{{"invariant", one_line(invariant)}};
      for (size_t i = cells.size(); i < kGridNights; ++i)
        row["cells"].push_back({{"kind", "absent"}});
      for (size_t i = 0; i < cells.size(); ++i)
        row["cells"].push_back(cell_values(cells[i], nights[i].run));
      scope["rows"].push_back(std::move(row));
    }
    // The tallest first, which packs the columns best.
    const auto shorter = std::ranges::find_if(
        scopes, [&](const json& other) { return other["rows"].size() < scope["rows"].size(); });
    scopes.insert(shorter, std::move(scope));
  }
  return scopes;
}

// What site.js draws: {"labels": [...], "series": {NAME: [value or null, ...]}}.
json chart_values(const History& history) {
  const auto nights = history.nights();
  json labels, throughput = json::object(), coverage = json::object(), open;
  for (size_t i = 0; i < nights.size(); ++i) {
    labels.push_back(tick(nights[i].run, nights));
    for (const auto& [where, tally] : nights[i].fuzzed) {
      if (tally.seconds > 0 && tally.cases > 0)
        throughput[one_line(where)][i] =
            std::ceil(static_cast<double>(tally.cases) / tally.seconds);
      if (tally.coverage > 0) coverage[one_line(where)][i] = tally.coverage;
    }
    open["open"][i] = std::ranges::count_if(history.findings(), [&](const db::Finding& finding) {
      const db::Change* change = history.change_at(finding, nights[i].run);
      return change != nullptr && change->state != db::State::Fixed;
    });
  }
  const auto chart = [&](std::string_view heading, const json& series) {
    return json{{"heading", heading},
                {"empty", series.empty()},
                {"data", json{{"labels", labels}, {"series", series}}.dump()}};
  };
  return {chart("Throughput, cases a second", throughput),
          chart("Coverage, counters reached", coverage), chart("Open findings", open)};
}

std::string_view tone(const History& history) {
  if (!history.news().empty() && history.news().front().change < db::State::Open) return "bad";
  return history.warnings().empty() && !history.nights().empty() ? "good" : "warn";
}

}  // namespace

json finding_row(const History& history, const db::Finding& finding) {
  return {{"id", finding.id},
          {"state", name(finding.state)},
          {"title", one_line(title(finding.key))},
          {"scope", one_line(scope(finding.key.subject, finding.key.target))},
          {"statements", finding.statements},
          {"hits", amount(finding.hits)},
          {"since", day(history.run(finding.changed_run))},
          {"triage", triage_label(finding.triage)},
          {"note", printable(finding.triage.note)}};
}

json run_row(const db::Run& run) {
  return {{"run", run.id},
          {"started", short_time(run.start.started)},
          {"kind", run.start.kind},
          {"status", name(run.status)},
          {"revision", one_line(run.start.revision)},
          {"seed", std::to_string(run.start.seed)},
          {"cases", amount(run.cases)},
          {"duration", duration(run.seconds)},
          {"notes", one_line(run_notes(run))}};
}

json overview_values(const History& history) {
  json values{{"headline", history.headline()}, {"tone", tone(history)}};
  if (history.nights().empty()) return values;
  const db::Run& run = history.nights().back().run;
  json& night = values["night"] = run_row(run);
  night["time"] = run.start.kind == "nightly" ? iso_time(run.start.started) : "";
  night["running"] = run.status == db::RunStatus::Running;
  night["faults"] = one_line(fmt::to_string(fmt::join(run.start.setup.faults, ", ")));
  for (const std::string& warning : history.warnings())
    values["warnings"].push_back(one_line(warning));
  values["unhealthy"] = !history.warnings().empty();

  const auto news = history.news();
  for (const News& item : news.first(std::min(kMostNews, news.size()))) {
    values["findings"].push_back(finding_row(history, *item.finding));
    values["findings"].back()["state"] = name(item.change);
  }
  values["any_news"] = !news.empty();
  if (news.size() > kMostNews) values["more"] = news.size() - kMostNews;
  const auto fixed = std::ranges::count(history.findings(), db::State::Fixed, &db::Finding::state);
  values["unfixed"] = std::ssize(history.findings()) - fixed;
  values["grid"] = grid_values(history);
  values["charts"] = chart_values(history);
  return values;
}

}  // namespace borrowfuzz::reports
