// The page's style sheet.

#ifndef WELDNN_TOOLS_CLI_PAGE_STYLE_H_
#define WELDNN_TOOLS_CLI_PAGE_STYLE_H_

#include <string_view>

namespace weldnn::cli {

inline constexpr std::string_view kStyle = R"css(
:root { color-scheme: light dark; --k: #7b8794; --line: 26px; --margin: 44px;
  --faint: color-mix(in srgb, CanvasText 64%, Canvas); --rule: #8883; --wash: #8881 }
[data-k] { --k: #7b8794 }
[data-k=tiled] { --k: #3d7edb } [data-k=winograd] { --k: #8a5cd6 } [data-k=window] { --k: #1fa188 }
[data-k=attention] { --k: #d6559a } [data-k=reduce] { --k: #dd9022 } [data-k=routine] { --k: #d0533f }
body { font: 13px/20px system-ui, sans-serif; font-variant-numeric: tabular-nums;
  max-width: 1240px; margin: 24px auto; padding: 0 16px }
h1 { font-size: 22px; line-height: 28px; overflow-wrap: anywhere }
h2 { font-size: 16px; margin: 28px 0 6px }
h3 { font-size: 13px; margin: 8px 0 2px }
p, th, small, .heads, .index, .result, .top, .more > summary { color: var(--faint) }
p { margin: 8px 0 } small { font-size: inherit } a { color: LinkText; text-decoration: none }
summary { cursor: pointer }
.note { color: inherit; padding: 8px 12px; border-left: 4px solid #dd9022; background: #dd902222;
  overflow-wrap: anywhere }

.tiles { display: flex; flex-wrap: wrap; gap: 8px }
.tiles div { flex: 1 1 130px; padding: 10px 12px; border-radius: 6px; background: var(--wash); color: var(--faint) }
.tiles b { display: block; font-size: 20px; line-height: 28px; color: CanvasText; white-space: nowrap }
.facts { border-spacing: 0 }
.facts th { min-width: 72px; padding: 1px 12px 1px 0; text-align: left; vertical-align: top;
  font-weight: normal; white-space: nowrap }
.facts td { overflow-wrap: anywhere }

figure { margin: 0 }
figure svg { display: block; width: 100%; height: 150px; border: solid var(--rule); border-width: 1px 0 }
rect { fill: var(--k); stroke: Canvas; stroke-width: .3; vector-effect: non-scaling-stroke }
rect.pale { opacity: .2 } a:hover > rect { fill: CanvasText }
.brackets { position: relative; height: 26px }
.brackets a { position: absolute; top: 4px; box-sizing: border-box; overflow: hidden; text-align: center;
  border-top: 2px solid var(--faint); border-inline: 1px solid Canvas; color: var(--faint) }

.line { display: grid; grid-template-columns: 34px minmax(0, 5fr) minmax(0, 3fr) 96px 72px 128px;
  column-gap: 10px; line-height: var(--line) }
.line > span { white-space: nowrap; overflow: hidden; text-overflow: ellipsis }
.line em { font-style: normal; color: color-mix(in srgb, var(--k) 75%, CanvasText) }
.heads { border-bottom: 1px solid var(--rule) }
.heads > .number ~ span { padding-left: 5px }
.index, .number { text-align: right }
.meter { align-self: center; padding: 0 5px; line-height: 18px; border-radius: 2px;
  background: linear-gradient(to right, color-mix(in srgb, var(--k) 38%, transparent) var(--p), var(--wash) 0) }
.pair { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(480px, 100%), 1fr)); gap: 12px 32px }
.pair .line { grid-template-columns: minmax(0, 1fr) 96px 56px 128px }
.key::before { content: ""; display: inline-block; width: 10px; height: 10px; margin-right: 6px; background: var(--k) }

h2 ~ .heads { position: sticky; top: 0; z-index: 1; padding-left: calc(var(--margin) + 3px); background: Canvas }
.list { display: grid; grid-template-columns: var(--margin) minmax(0, 1fr) }
.list > * { grid-column: 2 } [id] { scroll-margin-top: 60px }
.list > i { grid-column: 1; justify-self: end; box-sizing: border-box;
  margin: calc(var(--line) / 2 + 2px) 0 calc(var(--line) / -2 + 2px);
  border: 1px solid var(--k); border-right: 0; border-radius: 12px 0 0 12px }
.kernel, .block, .list > .more { border-left: 3px solid var(--k) }
.kernel > summary:hover, .kernel[open], .kernel:target { background: color-mix(in srgb, var(--k) 14%, transparent) }
.kernel > .facts { margin: 0 8px 0 44px; padding-bottom: 8px }
.block, .list > .more, [id^=g] { background: var(--wash) }
.block, .list > .more { border-left-color: transparent }
.block { margin-top: 6px; border-top: 1px solid var(--rule) }
.list > .more { margin-bottom: 6px; border-bottom: 1px solid var(--rule) }
.list > .more > summary { padding-left: 44px; line-height: var(--line) }
hr { margin: 4px 0; border: 0; border-top: 1px solid var(--rule) }

@media (max-width: 760px) {
  :root { --margin: 20px; --line: 22px }
  .line { grid-template-columns: 28px minmax(0, 1fr) 56px 108px; column-gap: 6px; padding-bottom: 4px }
  .line > .result { display: none }
  .line > :nth-child(2) { grid-column: 2 / -1 }
  .line > :nth-child(4) { grid-column: 2 }
  .pair .line { grid-template-columns: minmax(0, 1fr) 56px 108px }
  .pair .line > * { grid-column: auto }
  .pair .line > :first-child { grid-column: 1 / -1 }
  .kernel > .facts { margin-left: 8px }
}
)css";

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_PAGE_STYLE_H_
