---@meta host
-- What tuner/generate/services.c gives the scripts. This file only describes it.

---@class Host
---@field version string
---@field op_path string? the --op-file, if there is one
---@field op_text string? its content
---@field template fun(name: string): string? a template's text: from --templates, else built in
---@field nearest fun(word: string, choices: string[]): string?
---@field digest fun(code: string): string a hash that ignores comments, #line and layout
local host

return host
