#include "harness/explain/pcg_json.h"

#include <nlohmann/json.hpp>

#include "harness/explain/pcg_explain.h"

namespace borrowfuzz::pcg {

using nlohmann::json;

// Member by member: a list in braces would build a pair for each, and copy it.
json to_json(TraceStep step) {
  json object;
  object["point"] = std::move(step.point);
  object["title"] = std::move(step.title);
  object["statement"] = std::move(step.statement);
  object["actions"] = step.actions;
  object["places"] = step.locals;
  json& edges = object["edges"] = json::array();
  for (TracedEdge& edge : step.edges) {
    json& added = edges.emplace_back();
    added["source"] = std::move(edge.source);
    added["target"] = std::move(edge.target);
    added["kind"] = std::move(edge.kind);
    added["blocks"] = std::move(edge.blocks);
    added["condition"] = std::move(edge.condition);
  }
  json& coupling = object["coupling"];
  coupling["classes"] = step.coupling.classes;
  coupling["hyperedges"] = step.coupling.edges;
  coupling["wands"] = step.coupling.wands;
  return object;
}

// One step a line, each written as soon as it is made: together they are many times the text's
// size.
std::string explain_as_json(const mir::Program& program) {
  Trace traced = trace(program, TraceDetail::WholeStates);
  json head{{"name", program.body.name},
            {"verdict", traced.rejection.empty() ? "accepted" : "rejected"}};
  if (!traced.rejection.empty()) head["error"] = traced.rejection;
  std::string text = head.dump();
  text.back() = ',';
  text += "\"steps\":[";
  const char* separator = "\n";
  for (TraceStep& step : traced.steps) {
    text += std::exchange(separator, ",\n");
    text += to_json(std::move(step)).dump();
  }
  text += "]}\n";
  return text;
}

}  // namespace borrowfuzz::pcg
