// The levels that Biome 2 gives its recommended rules, where that is not `error`. It tells them only one rule at a time,
// with `biome explain RULE`, which for all of them takes longer than a run of Biome. These are from version 2.6.

const WARN = `
  noAccumulatingSpread noAdjacentSpacesInRegex noApproximativeNumericConstant noArguments noBannedTypes
  noCatchAssign noCommaOperator noConfusingLabels noConfusingVoidType noConstEnum noDeprecatedMediaType
  noDescendingSpecificity noDocumentCookie noDuplicateEnumValues noDynamicNamespaceImportAccess noEmptyBlock
  noEmptyTypeParameters noExplicitAny noExtraNonNullAssertion noGlobalIsFinite noGlobalIsNan noImportantStyles
  noIrregularWhitespace noNonNullAssertion noOctalEscape noProto noPrototypeBuiltins noRedundantUseStrict
  noStaticOnlyClass noSuspiciousSemicolonInJsx noTemplateCurlyInString noThisInStatic noTsIgnore
  noUnusedFunctionParameters noUnusedImports noUnusedLabels noUnusedPrivateClassMembers noUnusedVariables
  noUselessEscapeInString noUselessRegexBackrefs useAdjacentOverloadSignatures useArrowFunction useBiomeIgnoreFolder
  useConst useDateNow useDefaultSwitchClauseLast useDeprecatedReason useDomNodeTextContent useExportType
  useGoogleFontDisplay useImportType useIsArray useLiteralEnumMembers useMathMinMax useNumericLiterals
  useOptionalChain useRegexLiterals useSimpleNumberKeys`;

const INFO = `
  noDuplicateFields noExtraBooleanCast noFlatMapIdentity noQuickfixBiome noUselessCatch noUselessConstructor
  noUselessContinue noUselessEmptyExport noUselessEscapeInRegex noUselessFragments noUselessLabel
  noUselessLoneBlockStatements noUselessRename noUselessStringRaw noUselessSwitchCase noUselessTernary
  noUselessThisAlias noUselessTypeConstraint noUselessUndefinedInitialization useArrayLiterals
  useExponentiationOperator useFlatMap useIndexOf useLiteralKeys useNodejsImportProtocol useParseIntRadix
  useShorthandFunctionType useTemplate`;

const LEVELS = new Map(
  Object.entries({ warn: WARN, info: INFO }).flatMap(([level, names]) =>
    names.split(/\s+/).map((name) => [name, level] as const),
  ),
);

/** The level of a rule that is on, and that the settings give none. */
export const usualLevel = (rule: string, version: string): string =>
  (version.startsWith('1.') ? undefined : LEVELS.get(rule)) ?? 'error';
